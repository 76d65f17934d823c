// Stencils are not fused where a thread would then have no room for several points.
// RUN: gwcc -O2 -acc=emu -c %s -o %t.o -Minfo=accel 2>&1 | FileCheck %s --implicit-check-not=fused

#define ARRAYS(T) T (*restrict u)[N], T (*restrict v)[N], T (*restrict w)[N], T (*restrict a)[N], \
                  T (*restrict b)[N], T (*restrict c)[N], T (*restrict d)[N], T (*restrict e)[N], \
                  T (*restrict f)[N], T (*restrict g)[N], T (*restrict h)[N]
#define POINTS(n) for (int j = 2; j < (n) - 3; j++) for (int i = 2; i < (n) - 3; i++)
#define DX(x) (x[j][i - 2] - x[j][i - 1] + x[j][i] - x[j][i + 1] + x[j][i + 2] - x[j][i + 3])
#define DY(x) (x[j - 2][i] - x[j - 1][i] + x[j][i] - x[j + 1][i] + x[j + 2][i] - x[j + 3][i])
#define FIRST { a[j][i] += DX(u); b[j][i] += DY(v); c[j][i] += DY(w); d[j][i] += DY(u); }
#define SECOND { e[j][i] += DX(v); f[j][i] += DY(u); g[j][i] += DX(w); h[j][i] += DY(v); }
enum { N = 4096 };

// CHECK-LABEL: crowded:
// CHECK-COUNT-2: 4 at a time
void crowded(int n, ARRAYS(double)) {
#pragma acc kernels default(present)
  {
    POINTS(n) FIRST
    POINTS(n) SECOND
  }
}

// CHECK-LABEL: large:
// CHECK-COUNT-2: 4 at a time
void large(ARRAYS(double)) {
#pragma acc kernels default(present)
  {
    POINTS(N) FIRST
    POINTS(N) SECOND
  }
}

// CHECK-LABEL: small:
// CHECK: Loop fused with the loop at line [[#@LINE+4]]
void small(ARRAYS(double)) {
#pragma acc kernels default(present)
  {
    POINTS(500) FIRST
    POINTS(500) SECOND
  }
}

// CHECK-LABEL: narrow:
// CHECK: Loop fused with the loop at line [[#@LINE+4]]
void narrow(int n, ARRAYS(float)) {
#pragma acc kernels default(present)
  {
    POINTS(n) FIRST
    POINTS(n) SECOND
  }
}

// What both nests read counts once.
// CHECK-LABEL: same_reads:
// CHECK: 4 at a time
// CHECK: Loop fused with the loop at line [[#@LINE+4]]
void same_reads(int n, ARRAYS(double)) {
#pragma acc kernels default(present)
  {
    POINTS(n) { a[j][i] += DX(u) + DX(v); b[j][i] += DY(u) + DY(v); }
    POINTS(n) { c[j][i] += DX(u) - DX(v); d[j][i] += DY(u) - DY(v); }
  }
}

// What only some points touch, as in an absorbing layer, does not count.
// CHECK-LABEL: layer:
// CHECK: Loop fused with the loop at line [[#@LINE+4]]
void layer(int n, ARRAYS(double)) {
#pragma acc kernels default(present)
  {
    POINTS(n) FIRST
    POINTS(n) if (i + j < 20) SECOND
  }
}

// A value that the first hands to the second saves more, and may then leave memory altogether.
// CHECK-LABEL: handed:
// CHECK: Loop fused with the loop at line [[#@LINE+4]]
void handed(int n, ARRAYS(double)) {
#pragma acc kernels default(present)
  {
    POINTS(n) FIRST
    POINTS(n) { e[j][i] += DX(v); f[j][i] += DY(u); g[j][i] += DX(w); h[j][i] += a[j][i]; }
  }
}

// Nests that share no reads between their points lose nothing.
// CHECK-LABEL: streams:
// CHECK: Loop fused with the loop at line [[#@LINE+4]]
void streams(int n, ARRAYS(double)) {
#pragma acc kernels default(present)
  {
    POINTS(n) { a[j][i] += DX(u); b[j][i] += DX(v); c[j][i] += DX(w); d[j][i] += DX(u); }
    POINTS(n) { e[j][i] += DX(u); f[j][i] += DX(v); g[j][i] += DX(w); h[j][i] += DX(u); }
  }
}
