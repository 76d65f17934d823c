#include "../../cuda/twin.h"

__global__ void copy_all(int n, double *restrict b, const double *restrict a)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        b[i] = a[i];
}

int main(int argc, char **argv)
{
    int n = size_arg(argc, argv, 1, 1 << 26, 1, 1 << 30);
    double *a = noise_array(0, n), *b = NEW(double, n);
    double *da = upload(a, n), *db = on_device<double>(n);
    while (repeat()) {
        copy_all<<<blocks_for(n, 256), 256>>>(n, db, da);
        finish();
    }
    download(b, db, n);
    for (int i = 0; i < n; i++)
        expect("b", i, b[i], a[i], 0);
    return report("copy", 16e-9 * n, "GB");
}
