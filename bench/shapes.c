/* Common loop shapes beyond those that have twins, each under a bare `kernels`. It prints the rate
 * of each, to be read against the card's limits. The tests check the answers of such loops. */
#include "bench.h"

#define TIME(name, work, unit, ...)                                                                \
    do {                                                                                           \
        double best = 1e9;                                                                         \
        for (int pass = 0; pass < 6; pass++) {                                                     \
            double start = now();                                                                  \
            _Pragma("acc kernels default(present)") { __VA_ARGS__ }                                \
            best = fmin(best, now() - start);                                                      \
        }                                                                                          \
        printf("%-22s %9.0f %s/s\n", name, 1e-9 * (work) / best, unit);                            \
    } while (0)
#define FOR(i, n) for (int i = 0; i < (n); i++)

int main(int argc, char **argv)
{
    int n = size_arg(argc, argv, 1, 8192, 64, 16384), all = n * n, h = n / 2;
    int few = 8, many = all / few, columns = 512, rows = all / columns, m = (int)cbrt(all);
    double *a = noise_array(1, all), *b = noise_array(2, all), *c = noise_array(3, all);
    float *x = NEW(float, all), *y = NEW(float, all), *z = NEW(float, all);
    FOR(i, all) x[i] = y[i] = z[i] = (float)a[i];
    double cube = 2.0 * h * h * h, size = all;

    #pragma acc data copyin(a[0:all], b[0:all], c[0:all], x[0:all], y[0:all], z[0:all])
    {
        TIME("float triad", 12 * size, "GB", FOR(i, all) z[i] = x[i] + 3 * y[i];);
        TIME("float sum", 4 * size, "GB", float s = 0; FOR(i, all) s += x[i]; z[0] = s;);
        TIME("float stencil", 8 * size, "GB",
             for (int i = 1; i < n - 1; i++) for (int j = 1; j < n - 1; j++)
                 z[i*n + j] = x[i*n + j - 1] + x[i*n + j + 1] + x[(i-1)*n + j] + x[(i+1)*n + j];);
        TIME("float filter, 5 by 5", 8 * size, "GB",
             for (int i = 2; i < n - 2; i++) for (int j = 2; j < n - 2; j++) {
                 float s = 0;
                 FOR(p, 5) FOR(q, 5) s += y[p*5 + q] * x[(i + p - 2)*n + j + q - 2];
                 z[i*n + j] = s;
             });
        TIME("box of 27 points", 16.0 * m * m * m, "GB",
             for (int k = 1; k < m - 1; k++) for (int j = 1; j < m - 1; j++) for (int i = 1; i < m - 1; i++) {
                 double s = 0;
                 FOR(p, 3) FOR(q, 3) FOR(r, 3) s += a[((k + p - 1)*m + j + q - 1)*m + i + r - 1];
                 c[(k*m + j)*m + i] = s;
             });
        TIME("complex products", 12 * size, "GB",
             FOR(i, all / 2) {
                 z[2*i] = x[2*i] * y[2*i] - x[2*i + 1] * y[2*i + 1];
                 z[2*i + 1] = x[2*i] * y[2*i + 1] + x[2*i + 1] * y[2*i];
             });
        TIME("scaled rows", 16 * size, "GB",
             FOR(i, rows) {
                 double s = 0;
                 FOR(j, columns) s += a[i*columns + j];
                 FOR(j, columns) c[i*columns + j] = a[i*columns + j] * s;
             });
        TIME("float transpose", 8 * size, "GB", FOR(i, n) FOR(j, n) z[j*n + i] = x[i*n + j];);
        TIME("matrix times vector", 8 * size, "GB",
             FOR(i, n) { c[i] = 0; FOR(j, n) c[i] += a[i*n + j] * b[j]; });
        TIME("vector times matrix", 8 * size, "GB", FOR(i, n) FOR(j, n) c[j] += a[i*n + j] * b[i];);
        TIME("sums of few rows", 8 * size, "GB", FOR(i, few) FOR(j, many) c[i] += a[i*many + j];);
        TIME("sums of few columns", 8 * size, "GB",
             FOR(i, rows) FOR(j, columns) c[j] += a[i*columns + j];);
        TIME("sweep down columns", 24 * size, "GB",
             for (int i = 1; i < n; i++) FOR(j, n) c[i*n + j] = a[i*n + j] + b[i*n + j] * c[(i-1)*n + j];);
        TIME("product, i k j", cube, "GFLOP",
             FOR(i, h) FOR(k, h) FOR(j, h) c[i*h + j] += a[i*h + k] * b[k*h + j];);
        TIME("product, transposed", cube, "GFLOP",
             FOR(i, h) FOR(j, h) FOR(k, h) c[i*h + j] += a[i*h + k] * b[j*h + k];);
        TIME("float product", cube, "GFLOP",
             FOR(i, h) FOR(j, h) { float s = 0; FOR(k, h) s += x[i*h + k] * y[k*h + j]; z[i*h + j] = s; });
        TIME("min-plus product", cube, "GFLOP",
             FOR(i, h) FOR(j, h) FOR(k, h) z[i*h + j] = fminf(z[i*h + j], x[i*h + k] + y[k*h + j]););
    }
    return 0;
}
