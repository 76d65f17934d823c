// Loops that are parallel however their counters, bounds and scratch arrays are spelt.
// RUN: gwc++ -acc=emu -O0 -Minfo=accel -c %s -o %t 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=prevents --implicit-check-not=warning

// CHECK-LABEL: members:
// CHECK: loop gang, vector
struct Block {
  double a[100], b[100];
};
void members(Block *all, int n) {
#pragma acc parallel loop present(all[0:1])
  for (int i = 0; i < n; i++) all->a[i] = all->b[i];
}

// CHECK-LABEL: halves:
// CHECK: loop gang, vector
void halves(double *p, int n) {
#pragma acc parallel loop present(p)
  for (int i = 0; i < n; i++) p[i] = p[i + 1000];
}

// CHECK-LABEL: short_rows:
// CHECK-COUNT-3: loop gang, vector
void short_rows(double (*a)[10][10], int nx, int ny, int nz) {
#pragma acc kernels present(a)
  for (int k = 0; k < nz; k++)
    for (int j = 0; j < ny; j++)
      for (int i = 0; i < nx; i++) a[k][j][i] += 1;
}

// CHECK-LABEL: downwards:
// CHECK: loop gang, vector
static void bump(double *a, int i) { a[i + 1] += 1; }
void downwards(double *a, unsigned n) {
#pragma acc kernels present(a)
  for (unsigned i = n; i >= 1; i--) bump(a, i);
}

// CHECK-LABEL: coefficient:
// CHECK: Generating run-time test for overlap of a,weights
// CHECK: loop gang, vector
double weights[2];
static double weighted(double x) { return weights[1] * x; }
void coefficient(double *a, int n) {
#pragma acc kernels present(a)
  for (int i = 0; i < n; i++) a[i] = weighted(a[i]);
}

// The clauses for a lambda's captures must leave the file its type-based alias information.
// RUN: gwc++ -acc=emu -c %s -o %t --print-after=input 2>&1 | FileCheck %s --check-prefix=TYPES
// TYPES: load double, {{.*}} !tbaa
struct View {
  double *data;
};
void captured(View view, int n) {
  auto set = [=](int i) { view.data[i] = 0; };
#pragma acc parallel loop
  for (int i = 0; i < n; i++) set(i);
}
