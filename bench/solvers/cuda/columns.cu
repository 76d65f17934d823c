#include "../../cuda/twin.h"
#include "../columns.c"

constexpr int THREADS = 256, BLOCKS_OF_MULTIPROCESSOR = 4, LOADS = 8;

// A lane takes two columns. The rows of a block and the blocks of a column of the grid
// take turns with the table's rows, and each block adds its share to the means.
__global__ void __launch_bounds__(THREADS) means(int rows, int pairs, double *restrict mean, const double2 *restrict a)
{
    __shared__ double2 share[THREADS];
    int j = blockIdx.x * blockDim.x + threadIdx.x, apart = gridDim.y * blockDim.y, rank = threadIdx.y * blockDim.x + threadIdx.x;
    double2 sum = {0, 0};
    for (int i = blockIdx.y * blockDim.y + threadIdx.y; i < rows && j < pairs; i += LOADS * apart) {
        double2 v[LOADS];
#pragma unroll
        for (int e = 0; e < LOADS; e++)
            v[e] = i + e * apart < rows ? a[(i + e * apart) * pairs + j] : double2{0, 0};
#pragma unroll
        for (int e = 0; e < LOADS; e++)
            sum = {sum.x + v[e].x, sum.y + v[e].y};
    }
    share[rank] = sum;
    __syncthreads();
    if (threadIdx.y == 0 && j < pairs) {
        for (int other = rank + blockDim.x; other < THREADS; other += blockDim.x)
            sum = {sum.x + share[other].x, sum.y + share[other].y};
        atomicAdd(&mean[2 * j], sum.x / rows);
        atomicAdd(&mean[2 * j + 1], sum.y / rows);
    }
}

static void run(int rows, int columns, double *mean, const double *a)
{
    need_multiple(columns, 2);
    int pairs = columns / 2, lanes = 1;
    while (lanes < pairs && lanes < 32)
        lanes *= 2;
    int across = blocks_for(pairs, lanes), down = max(1, BLOCKS_OF_MULTIPROCESSOR * multiprocessors() / across);
    double *dmean = on_device<double>(columns), *da = upload(a, rows * columns);
    while (repeat()) {
        CUDA(cudaMemsetAsync(dmean, 0, columns * sizeof(double)));
        means<<<dim3(across, down), dim3(lanes, THREADS / lanes)>>>(rows, pairs, dmean, (double2 *)da);
        finish();
    }
    download(mean, dmean, columns);
}
