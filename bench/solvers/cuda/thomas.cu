#include "../../cuda/twin.h"
#include "../thomas.c"

constexpr int AHEAD = 8, BACK = 16;

// A block is one warp, with c and d in shared memory, so each array crosses the bus once.
// A thread keeps the next AHEAD levels' loads in flight.
__global__ void __launch_bounds__(32) thomas(int columns, int nz, double *restrict x, const double *restrict lower,
                                             const double *restrict middle, const double *restrict upper,
                                             const double *restrict right)
{
    extern __shared__ double scratch[][2][32];
    int lane = threadIdx.x, column = blockIdx.x * 32 + lane;
    if (column >= columns)
        return;
    struct Row { double lower, middle, upper, right; } next[AHEAD], rows[AHEAD];
    auto fetch = [&](int first) {
#pragma unroll
        for (int e = 0; e < AHEAD; e++) {
            int at = (first + e) * columns + column;
            next[e] = {__ldcs(lower + at), __ldcs(middle + at), __ldcs(upper + at), __ldcs(right + at)};
        }
    };
    fetch(0);
    double c = 0, d = 0, above = 0;
#pragma unroll 1
    for (int first = 0; first < nz; first += AHEAD) {
#pragma unroll
        for (int e = 0; e < AHEAD; e++)
            rows[e] = next[e];
        if (first + AHEAD < nz)
            fetch(first + AHEAD);
#pragma unroll
        for (int e = 0; e < AHEAD; e++) {
            double scale = 1 / (rows[e].middle - rows[e].lower * c);
            scratch[first + e][0][lane] = c = rows[e].upper * scale;
            scratch[first + e][1][lane] = d = (rows[e].right - rows[e].lower * d) * scale;
        }
    }
#pragma unroll 1
    for (int top = nz - 1; top >= 0; top -= BACK) {
        double cs[BACK], ds[BACK];
#pragma unroll
        for (int e = 0; e < BACK; e++)
            cs[e] = scratch[top - e][0][lane], ds[e] = scratch[top - e][1][lane];
#pragma unroll
        for (int e = 0; e < BACK; e++)
            __stcs(&x[(top - e) * columns + column], above = ds[e] - cs[e] * above);
    }
}

static void run(int n, int nz, double *x, const double *lower, const double *middle, const double *upper, const double *right)
{
    int cells = nz * n * n, shared = nz * 2 * 32 * sizeof(double);
    need_multiple(nz, BACK);
    CUDA(cudaFuncSetAttribute(thomas, cudaFuncAttributeMaxDynamicSharedMemorySize, shared));
    double *dx = upload(x, cells), *dlower = upload(lower, cells), *dmiddle = upload(middle, cells);
    double *dupper = upload(upper, cells), *dright = upload(right, cells);
    while (repeat()) {
        thomas<<<blocks_for(n * n, 32), 32, shared>>>(n * n, nz, dx, dlower, dmiddle, dupper, dright);
        finish();
    }
    download(x, dx, cells);
}
