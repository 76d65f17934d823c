/* A Jacobi sweep over the patches of a mesh, whose extents and fields are reached through an array of
 * structures of pointers.  Usage: patches [side] */
#include "../bench.h"

enum { PATCHES = 16 };
struct patch { int nx, ny; double *next, *u, *source; };

static void run(int n, struct patch *patches)
#ifdef TWIN
;
#else
{
    #pragma acc enter data copyin(patches[0:PATCHES])
    for (int p = 0; p < PATCHES; p++) {
        #pragma acc enter data copyin(patches[p].next[0:n*n], patches[p].u[0:n*n], patches[p].source[0:n*n])
    }
    while (repeat()) {
        #pragma acc parallel loop gang present(patches[0:PATCHES])
        for (int p = 0; p < PATCHES; p++) {
            #pragma acc loop vector collapse(2)
            for (int j = 1; j < patches[p].ny - 1; j++)
                for (int i = 1; i < patches[p].nx - 1; i++) {
                    int nx = patches[p].nx, at = j*nx + i;
                    patches[p].next[at] = 0.25 * (patches[p].u[at - 1] + patches[p].u[at + 1] + patches[p].u[at - nx]
                                                  + patches[p].u[at + nx] + patches[p].source[at]);
                }
        }
    }
    for (int p = 0; p < PATCHES; p++) {
        #pragma acc exit data copyout(patches[p].next[0:n*n]) delete(patches[p].u[0:n*n], patches[p].source[0:n*n])
    }
    #pragma acc exit data delete(patches[0:PATCHES])
}
#endif

int main(int argc, char **argv)
{
    int n = size_arg(argc, argv, 1, 1024, 3, 8192);
    struct patch patches[PATCHES];
    for (int p = 0; p < PATCHES; p++) {
        patches[p].nx = patches[p].ny = n;
        patches[p].next = poison_array(n * n);
        patches[p].u = noise_array(2 * p, n * n);
        patches[p].source = noise_array(2 * p + 1, n * n);
    }

    run(n, patches);

    for (int p = 0; p < PATCHES; p++)
        for (int j = 0, at = 0; j < n; j++)
            for (int i = 0; i < n; i++, at++) {
                const double *u = patches[p].u;
                int inside = i > 0 && j > 0 && i < n - 1 && j < n - 1;
                expect("next", at, patches[p].next[at], inside ? 0.25 * (u[at - 1] + u[at + 1] + u[at - n] + u[at + n] + patches[p].source[at]) : POISON, 1e-14);
            }
    return report("patches", 24e-9 * PATCHES * (n - 2) * (n - 2), "GB");
}
