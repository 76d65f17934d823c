#include "../../cuda/twin.h"

constexpr int BLOCKS = 2048, THREADS = 256;

__device__ double warp_sum(double own)
{
    for (int distance = 16; distance > 0; distance /= 2)
        own += __shfl_down_sync(~0u, own, distance);
    return own;
}

__global__ void sum_blocks(int n, double *restrict partial, const double *restrict a)
{
    __shared__ double of_warp[THREADS / 32];
    double total = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x)
        total += a[i];
    total = warp_sum(total);
    if (threadIdx.x % 32 == 0)
        of_warp[threadIdx.x / 32] = total;
    __syncthreads();
    if (threadIdx.x >= 32)
        return;
    total = warp_sum(threadIdx.x < THREADS / 32 ? of_warp[threadIdx.x] : 0);
    if (threadIdx.x == 0)
        partial[blockIdx.x] = total;
}

int main(int argc, char **argv)
{
    int n = size_arg(argc, argv, 1, 1 << 27, 1, 1 << 30);
    double *a = noise_array(0, n), partial[BLOCKS], got = 0, want = 0;
    double *da = upload(a, n), *dpartial = on_device<double>(BLOCKS);
    while (repeat()) {
        sum_blocks<<<BLOCKS, THREADS>>>(n, dpartial, da);
        finish();
    }
    download(partial, dpartial, BLOCKS);
    for (double each : partial)
        got += each;
    for (int i = 0; i < n; i++)
        want += a[i];
    expect("the sum", 0, got, want, 1e-11 * n);
    return report("reduction", 8e-9 * n, "GB");
}
