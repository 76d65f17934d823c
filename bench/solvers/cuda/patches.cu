#include "../../cuda/twin.h"
#include "../patches.c"

constexpr int THREADS = 128, ROWS = 4;

// The patches are parameters. A thread owns two adjacent points in each of ROWS rows.
struct table { patch of[PATCHES]; };

__global__ void __launch_bounds__(THREADS) sweep(const __grid_constant__ table all)
{
    const patch &own = all.of[blockIdx.z];
    int n = own.nx, ny = own.ny, i = 2 * (blockIdx.x * THREADS + threadIdx.x), top = blockIdx.y * ROWS;
    if (i >= n)
        return;
    double2 u[ROWS + 2], source[ROWS + 1];
    double west[ROWS + 1], east[ROWS + 1];
#pragma unroll
    for (int r = 0; r < ROWS + 2; r++)
        u[r] = __ldg((const double2 *)&own.u[min(top + r, ny - 1) * n + i]);
#pragma unroll
    for (int r = 1; r <= ROWS; r++) {
        int at = min(top + r, ny - 2) * n + i;
        source[r] = __ldg((const double2 *)&own.source[at]), west[r] = __ldg(&own.u[at - 1]), east[r] = __ldg(&own.u[at + 2]);
    }
#pragma unroll
    for (int r = 1; r <= ROWS && top + r < ny - 1; r++) {
        double *next = &own.next[(top + r) * n + i];
        double2 out = {0.25 * (west[r] + u[r].y + u[r - 1].x + u[r + 1].x + source[r].x), 0.25 * (u[r].x + east[r] + u[r - 1].y + u[r + 1].y + source[r].y)};
        if (i == 0)
            next[1] = out.y;
        else if (i == n - 2)
            next[0] = out.x;
        else
            *(double2 *)next = out;
    }
}

static void run(int n, patch *patches)
{
    need_multiple(n, 2);
    table all;
    for (int p = 0; p < PATCHES; p++)
        all.of[p] = {patches[p].nx, patches[p].ny, upload(patches[p].next, n * n), upload(patches[p].u, n * n), upload(patches[p].source, n * n)};
    while (repeat()) {
        sweep<<<dim3(blocks_for(n / 2, THREADS), blocks_for(n - 2, ROWS), PATCHES), THREADS>>>(all);
        finish();
    }
    for (int p = 0; p < PATCHES; p++)
        download(patches[p].next, all.of[p].next, n * n);
}
