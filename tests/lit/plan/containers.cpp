// A vector is planned as a plain array is, and the runtime is told only of kernels that store
// addresses.
//
// RUN: gwc++ -acc=emu -c %s -o %t.o -Minfo=accel 2>&1 | FileCheck %s
//
// RUN: gwc++ -acc=emu -c %s -o %t.o --print-after=emit 2>&1 | FileCheck %s --check-prefix=CALLS
#include <vector>

struct Mesh {
  std::vector<double> x;
};
struct Solver {
  Mesh *mesh;
  std::vector<double> u;
  void step();
};

// CHECK-DAG: Generating implicit copyin(mesh->x[:])
// CHECK-DAG: Generating implicit copyout(u[:])
// CHECK: Loop is parallelizable
// CALLS-LABEL: define {{.*}}@_ZN6Solver4stepEv(
// CALLS-NOT: call {{.*}}@gw_stores_pointers
void Solver::step() {
#pragma acc kernels
  for (std::size_t i = 0; i < u.size(); i++)
    u[i] = mesh->x[i];
}

// CALLS-LABEL: define {{.*}}@_Z5pointPPdS_(
// CALLS: call {{.*}}@gw_stores_pointers
void point(double **to, double *from) {
#pragma acc parallel loop copyin(from[0:8])
  for (int i = 0; i < 8; i++)
    to[i] = from + i;
}

struct Law {
  virtual double of(double x) const = 0;
};
struct Grid {
  const Law &law;
  int n;
  std::vector<double> u[2];
  void step();
};

// A call that changed what every iteration reads would be a race, so the host reads it for them.
// CHECK: Generating implicit copy(u[0][:])
// CHECK: Generating implicit copy(u[1][:])
// CHECK: gang, vector /* blockIdx.y threadIdx.y */
// CHECK: gang, vector /* blockIdx.x threadIdx.x */
void Grid::step() {
#pragma acc parallel loop collapse(2)
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      for (int k = 0; k < 2; k++)
        u[k][j * n + i] = law.of(u[k][j * n + i]);
}
