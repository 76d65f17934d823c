/* The mean of every column of a row-major table.  Usage: columns [rows] [columns] */
#include "../bench.h"

static void run(int rows, int columns, double *restrict mean, const double *restrict a)
#ifdef TWIN
;
#else
{
    #pragma acc data copyout(mean[0:columns]) copyin(a[0:rows*columns])
    while (repeat()) {
        #pragma acc parallel loop
        for (int j = 0; j < columns; j++) {
            double sum = 0;
            for (int i = 0; i < rows; i++)
                sum += a[i*columns + j];
            mean[j] = sum / rows;
        }
    }
}
#endif

int main(int argc, char **argv)
{
    int rows = size_arg(argc, argv, 1, 1 << 16, 1, 1 << 26);
    int columns = size_arg(argc, argv, 2, 1000, 1, INT32_MAX / rows);
    double *mean = poison_array(columns), *a = noise_array(1, rows * columns);

    run(rows, columns, mean, a);

    double *want = NEW(double, columns);
    memset(want, 0, columns * sizeof *want);
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < columns; j++)
            want[j] += a[i*columns + j];
    for (int j = 0; j < columns; j++)
        expect("mean", j, mean[j], want[j] / rows, 1e-10);
    return report("columns", 8e-9 * rows * columns, "GB");
}
