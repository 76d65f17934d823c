/* The running sums of an array of doubles.  Usage: scan [elements] */
#include "../bench.h"

static void run(int n, const double *a, double *b)
#ifdef TWIN
;
#else
{
    #pragma acc data copyin(a[0:n]) copyout(b[0:n])
    while (repeat()) {
        #pragma acc kernels
        {
            double s = 0;
            for (int i = 0; i < n; i++) {
                s = s + a[i];
                b[i] = s;
            }
        }
    }
}
#endif

int main(int argc, char **argv)
{
    int n = size_arg(argc, argv, 1, 1 << 28, 1, 1 << 30);
    double *a = noise_array(1, n), *b = poison_array(n);
    run(n, a, b);
    long double s = 0;
    for (int i = 0; i < n; i++) {
        s += a[i];
        expect("b", i, b[i], (double)s, 1e-11 * (double)s);
    }
    return report("scan", 16e-9 * n, "GB");
}
