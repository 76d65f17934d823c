/* The inner products of two blocks of vectors, as in a block Krylov method: c = transpose(a) b,
 * where a and b are tall and thin.  Usage: tall [rows [columns]] */
#include "../bench.h"

static void run(int n, int m, double *restrict c, const double *restrict a, const double *restrict b)
#ifdef TWIN
;
#else
{
    #pragma acc data copy(c[0:m*m]) copyin(a[0:n*m], b[0:n*m])
    while (repeat()) {
        #pragma acc parallel loop collapse(2)
        for (int i = 0; i < m; i++)
            for (int j = 0; j < m; j++) {
                double sum = 0;
                #pragma acc loop reduction(+:sum)
                for (int k = 0; k < n; k++)
                    sum += a[k*m + i] * b[k*m + j];
                c[i*m + j] = sum;
            }
    }
}
#endif

/* c times a random vector must equal transpose(a) times (b times it). */
int main(int argc, char **argv)
{
    int n = size_arg(argc, argv, 1, 1 << 21, 1, 1 << 23), m = size_arg(argc, argv, 2, 32, 1, 128);
    double *c = poison_array(m * m), *a = noise_array(1, n * m), *b = noise_array(2, n * m);
    double *x = noise_array(3, m), *want = NEW(double, m);
    memset(want, 0, m * sizeof *want);

    run(n, m, c, a, b);

    for (int k = 0; k < n; k++) {
        double y = 0;
        for (int j = 0; j < m; j++)
            y += b[k*m + j] * x[j];
        for (int i = 0; i < m; i++)
            want[i] += a[k*m + i] * y;
    }
    for (int i = 0; i < m; i++) {
        double got = 0;
        for (int j = 0; j < m; j++)
            got += c[i*m + j] * x[j];
        expect("c times x", i, got, want[i], 1e-11 * want[i]);
    }
    return report("tall", 16e-9 * n * m, "GB");
}
