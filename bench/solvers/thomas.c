/* Implicit vertical diffusion: the Thomas algorithm in each column of a box, with
 * private arrays for the eliminated coefficients.  Usage: thomas [side [levels]] */
#include "../bench.h"

#define AT(k, j, i) (((k) * n + (j)) * n + (i))

static void run(int n, int nz, double *restrict x, const double *restrict lower, const double *restrict middle,
                const double *restrict upper, const double *restrict right)
#ifdef TWIN
;
#else
{
    int cells = nz * n * n;
    double c[nz], d[nz];
    #pragma acc data copy(x[0:cells]) copyin(lower[0:cells], middle[0:cells], upper[0:cells], right[0:cells])
    while (repeat()) {
        #pragma acc parallel loop collapse(2) private(c, d)
        for (int j = 0; j < n; j++)
            for (int i = 0; i < n; i++) {
                c[0] = upper[AT(0, j, i)] / middle[AT(0, j, i)];
                d[0] = right[AT(0, j, i)] / middle[AT(0, j, i)];
                for (int k = 1; k < nz; k++) {
                    double scale = 1 / (middle[AT(k, j, i)] - lower[AT(k, j, i)] * c[k - 1]);
                    c[k] = upper[AT(k, j, i)] * scale;
                    d[k] = (right[AT(k, j, i)] - lower[AT(k, j, i)] * d[k - 1]) * scale;
                }
                x[AT(nz - 1, j, i)] = d[nz - 1];
                for (int k = nz - 2; k >= 0; k--)
                    x[AT(k, j, i)] = d[k] - c[k] * x[AT(k + 1, j, i)];
            }
    }
}
#endif

int main(int argc, char **argv)
{
    int n = size_arg(argc, argv, 1, 512, 1, 2048), nz = size_arg(argc, argv, 2, 64, 2, 256), cells = nz * n * n;
    double *lower = noise_array(1, cells), *middle = noise_array(2, cells), *upper = noise_array(3, cells);
    double *right = noise_array(4, cells), *x = poison_array(cells);
    for (int at = 0; at < cells; at++)
        middle[at] += 3;

    run(n, nz, x, lower, middle, upper, right);

    /* The matrix is diagonally dominant, so a small residual means a small error. */
    for (int at = 0, plane = n * n; at < cells; at++) {
        double row = middle[at] * x[at];
        if (at >= plane)
            row += lower[at] * x[at - plane];
        if (at < cells - plane)
            row += upper[at] * x[at + plane];
        expect("matrix times x", at, row, right[at], 1e-13);
    }
    return report("thomas", 40e-9 * cells, "GB");
}
