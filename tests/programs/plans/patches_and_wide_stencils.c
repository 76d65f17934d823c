// Patches that have extents of their own, and a wide stencil with rows that are aligned or not.
#include <stdio.h>
#include <stdlib.h>

static int bad;

struct patch { int nx, ny, nz; long *u; };

static void patches(void) {
  struct patch all[] = {{37, 21, 11}, {1, 1, 1}, {5, 0, 9}, {-2, -3, 4}, {3, 700, 2}, {2100, 2, 2}};
  enum { count = sizeof all / sizeof *all, room = 9000 };
  long total = 0, want = 0;
  for (int p = 0; p < count; p++) all[p].u = calloc(room, sizeof(long));
#pragma acc enter data copyin(all)
  for (int p = 0; p < count; p++) {
#pragma acc enter data copyin(all[p].u[0:room])
  }
#pragma acc parallel loop gang present(all) reduction(+:total)
  for (int p = 0; p < count; p++) {
    const int nx = all[p].nx, ny = all[p].ny, nz = all[p].nz;
#pragma acc loop vector collapse(3) reduction(+:total)
    for (int k = 0; k < nz; k++)
      for (int j = 0; j < ny; j++)
        for (int i = 0; i < nx; i++) total += all[p].u[(k * ny + j) * nx + i] += 1 + i + 3000 * j + 7 * k + p;
  }
  for (int p = 0; p < count; p++) {
#pragma acc exit data copyout(all[p].u[0:room])
    int at = 0;
    for (int k = 0; k < all[p].nz; k++)
      for (int j = 0; j < all[p].ny; j++)
        for (int i = 0; i < all[p].nx; i++) bad += all[p].u[at] != 1 + i + 3000 * j + 7 * k + p, want += all[p].u[at++];
    while (at < room) bad += all[p].u[at++] != 0;
    free(all[p].u);
  }
#pragma acc exit data delete(all)
  bad += total != want;
  if (bad) puts("the patches are wrong");
}

#define STAR(u, at) (u[at - 4] + 2 * u[at - 3] + 3 * u[at - 2] + 4 * u[at - 1] + 5 * u[at + 1] + 6 * u[at + 2] + 7 * u[at + 3] + \
                     u[at - nx] + u[at - nx * ny] + u[at + nx * ny] + u[at - 2 * nx * ny] + u[at + 2 * nx * ny] + u[at])

// The last `rest` elements of each row are left out, and the arrays start `shift` past a boundary.
static void stencil(int nx, int rest, int shift) {
  const int ny = 66, nz = 71, cells = nx * ny * nz;
  float *u = (float *)malloc((cells + 4) * sizeof *u) + shift, *v = (float *)calloc(cells + 4, sizeof *v) + shift;
  for (int at = 0; at < cells; at++) u[at] = at % 1009;
#pragma acc parallel loop collapse(3) copyin(u[0:cells]) copy(v[0:cells])
  for (int k = 2; k < nz - 2; k++)
    for (int j = 1; j < ny; j++)
      for (int i = 4; i < nx - rest; i++) v[(k * ny + j) * nx + i] = STAR(u, (k * ny + j) * nx + i);
  for (int at = 0; at < cells; at++) {
    const int i = at % nx, j = at / nx % ny, k = at / nx / ny;
    const float want = k >= 2 && k < nz - 2 && j >= 1 && i >= 4 && i < nx - rest ? STAR(u, at) : 0;
    if (v[at] != want && bad++ < 10) printf("rows of %d: [%d] is %g, not %g\n", nx, at, v[at], want);
  }
  free(u - shift), free(v - shift);
}

int main(void) {
  patches();
  stencil(132, 5, 0);
  stencil(132, 4, 1);
  stencil(131, 3, 0);
  return bad != 0;
}
