#include "../../cuda/twin.h"

constexpr int TILE = 32, ROWS = 8;

__global__ void transpose_tiles(int n, double *restrict b, const double *restrict a)
{
    __shared__ double staged[TILE][TILE + 1];
    int x = threadIdx.x, y = threadIdx.y, i = blockIdx.x * TILE, j = blockIdx.y * TILE;
    for (int r = 0; r < TILE; r += ROWS)
        staged[y + r][x] = a[(j + y + r) * n + i + x];
    __syncthreads();
    for (int r = 0; r < TILE; r += ROWS)
        b[(i + y + r) * n + j + x] = staged[x][y + r];
}

int main(int argc, char **argv)
{
    int n = TILE * size_arg(argc, argv, 1, 256, 1, 1024);
    double *a = noise_array(0, n * n), *b = NEW(double, n * n);
    double *da = upload(a, n * n), *db = on_device<double>(n * n);
    while (repeat()) {
        transpose_tiles<<<dim3(n / TILE, n / TILE), dim3(TILE, ROWS)>>>(n, db, da);
        finish();
    }
    download(b, db, n * n);
    for (int i = 0; i < n * n; i++)
        expect("b", i, b[i], a[i % n * n + i / n], 0);
    return report("transpose", 16e-9 * n * n, "GB");
}
