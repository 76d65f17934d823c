/* The Laplacian of a volume of floats, by a 25-point stencil of radius 4.
 * Usage: radius4 [side] */
#include "../bench.h"

#define LINE(u, at, d) (u[at + d] + u[at - d] + u[at + d*n] + u[at - d*n] + u[at + d*n*n] + u[at - d*n*n])
#define LAPLACIAN(u, at) (-8.541667f * u[at] + 1.6f * LINE(u, at, 1) - 0.2f * LINE(u, at, 2) \
                          + 0.025397f * LINE(u, at, 3) - 0.001786f * LINE(u, at, 4))

static void run(int n, float *restrict out, const float *restrict u)
#ifdef TWIN
;
#else
{
    #pragma acc data copy(out[0:n*n*n]) copyin(u[0:n*n*n])
    while (repeat()) {
        #pragma acc parallel loop collapse(3)
        for (int k = 4; k < n - 4; k++)
            for (int j = 4; j < n - 4; j++)
                for (int i = 4; i < n - 4; i++) {
                    int at = (k*n + j)*n + i;
                    out[at] = LAPLACIAN(u, at);
                }
    }
}
#endif

int main(int argc, char **argv)
{
    int n = size_arg(argc, argv, 1, 512, 9, 1024), cells = n * n * n;
    float *out = NEW(float, cells), *u = NEW(float, cells);
    for (int at = 0; at < cells; at++)
        out[at] = -100, u[at] = noise(1, at);

    run(n, out, u);

    for (int k = 0, at = 0; k < n; k++)
        for (int j = 0; j < n; j++)
            for (int i = 0; i < n; i++, at++) {
                int inside = k >= 4 && j >= 4 && i >= 4 && k < n - 4 && j < n - 4 && i < n - 4;
                expect("out", at, out[at], inside ? LAPLACIAN(u, at) : -100, 1e-4);
            }
    return report("radius4", 8e-9 * (n - 8) * (n - 8) * (n - 8), "GB");
}
