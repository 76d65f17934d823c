#include "../../cuda/twin.h"

constexpr int TILE = 16;

// The matrices are stored by columns, as in Fortran.
__global__ void multiply_tiles(int n, double *restrict c, const double *restrict a, const double *restrict b)
{
    __shared__ double left[TILE][TILE], right[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y, i = blockIdx.x * TILE + x, j = blockIdx.y * TILE + y;
    double total = 0;
    for (int start = 0; start < n; start += TILE) {
        left[y][x] = a[(start + y) * n + i];
        right[y][x] = b[j * n + start + x];
        __syncthreads();
        for (int k = 0; k < TILE; k++)
            total += left[k][x] * right[y][k];
        __syncthreads();
    }
    c[j * n + i] = total;
}

int main(int argc, char **argv)
{
    int n = TILE * size_arg(argc, argv, 1, 128, 1, 1024);
    double *a = noise_array(0, n * n), *b = noise_array(1, n * n), *c = NEW(double, n * n);
    double *da = upload(a, n * n), *db = upload(b, n * n), *dc = on_device<double>(n * n);
    while (repeat()) {
        multiply_tiles<<<dim3(n / TILE, n / TILE), dim3(TILE, TILE)>>>(n, dc, da, db);
        finish();
    }
    download(c, dc, n * n);
    for (int i = 0; i < n; i++) {
        int j = 37 * i % n;
        double want = 0;
        for (int k = 0; k < n; k++)
            want += a[k * n + i] * b[j * n + k];
        expect("c", j * n + i, c[j * n + i], want, 1e-13 * n);
    }
    return report("product", 2e-9 * n * n * n, "GFLOP");
}
