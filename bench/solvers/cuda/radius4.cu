#include "../../cuda/twin.h"
#include "../radius4.c"

constexpr int LANES = 16, ROWS = 8, PLANES = 48;

__device__ inline float4 operator+(float4 a, float4 b) { return {a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w}; }
__device__ inline float4 operator*(float a, float4 b) { return {a * b.x, a * b.y, a * b.z, a * b.w}; }

// A thread owns four adjacent points, and marches through PLANES planes with the nine that it needs in
// registers. The neighbours within a plane are in shared memory. All loads run one plane ahead.
__global__ void __launch_bounds__(LANES * ROWS) laplacian(int n, float4 *restrict out, const float4 *restrict u)
{
    __shared__ float4 tiles[2][ROWS + 8][LANES + 2];
    const float weight[] = {-8.541667f, 1.6f, -0.2f, 0.025397f, -0.001786f};
    int x = threadIdx.x, y = threadIdx.y, row = n / 4, plane = n * row;
    int i = blockIdx.x * LANES + x, j = 4 + blockIdx.y * ROWS + y, first = 4 + blockIdx.z * PLANES, end = min(first + PLANES, n - 4);
    int at = first * plane + min(j, n - 1) * row + min(i, row - 1);
    // Each thread also brings one vector of the halo above or below, and two lanes those at the sides.
    int haloY = y < 4 ? y : ROWS + y, toY = (min(j - y + haloY - 4, n - 1) - min(j, n - 1)) * row;
    int haloX = x ? LANES + 1 : 0, toX = haloX - 1 - x;
    float4 column[9], coming = u[at + 4 * plane], above = u[at + toY], beside;
#pragma unroll
    for (int e = 1; e < 9; e++)
        column[e] = u[at + (e - 5) * plane];
    if (x < 2)
        beside = u[at + toX];
    for (int k = first; k < end; k++, at += plane) {
        auto tile = tiles[k & 1];
#pragma unroll
        for (int e = 0; e < 8; e++)
            column[e] = column[e + 1];
        column[8] = coming;
        tile[y + 4][x + 1] = column[4];
        tile[haloY][x + 1] = above;
        if (x < 2)
            tile[y + 4][haloX] = beside;
        if (k + 1 < end) {
            coming = u[at + 5 * plane], above = u[at + plane + toY];
            if (x < 2)
                beside = u[at + plane + toX];
        }
        __syncthreads();
        float4 west = tile[y + 4][x], own = column[4], east = tile[y + 4][x + 2], sum = weight[0] * own;
        float line[] = {west.x, west.y, west.z, west.w, own.x, own.y, own.z, own.w, east.x, east.y, east.z, east.w};
#pragma unroll
        for (int d = 1; d <= 4; d++) {
            float4 along = {line[4 + d] + line[4 - d], line[5 + d] + line[5 - d], line[6 + d] + line[6 - d], line[7 + d] + line[7 - d]};
            sum = sum + weight[d] * (along + tile[y + 4 + d][x + 1] + tile[y + 4 - d][x + 1] + column[4 + d] + column[4 - d]);
        }
        if (i >= 1 && i < row - 1 && j < n - 4)
            out[at] = sum;
    }
}

static void run(int n, float *out, const float *u)
{
    need_multiple(n, 4);
    int cells = n * n * n;
    float *dout = upload(out, cells), *du = upload(u, cells);
    while (repeat()) {
        laplacian<<<dim3(blocks_for(n / 4, LANES), blocks_for(n - 8, ROWS), blocks_for(n - 8, PLANES)), dim3(LANES, ROWS)>>>(n, (float4 *)dout, (float4 *)du);
        finish();
    }
    download(out, dout, cells);
}
