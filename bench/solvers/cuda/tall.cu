// Each warp keeps all of c, and reads its rows of a and b once, straight into the operands of the
// double-precision tensor cores (sm_90 or later). A second kernel adds the blocks' sums in order.
#include "../../cuda/twin.h"
#include "../tall.c"

constexpr int M = 32, WARPS = 8, STEP = 8;

// c (16x8) += a (16x8) b (8x8), each spread over the warp.
__device__ inline void mma(double (&c)[4], double2 a0, double2 a1, double b0, double b1)
{
    asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
        : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
        : "d"(a0.x), "d"(a0.y), "d"(a1.x), "d"(a1.y), "d"(b0), "d"(b1));
}

__global__ void __launch_bounds__(32 * WARPS, 2) products(int n, double *restrict parts, const double2 *restrict a, const double2 *restrict b)
{
    __shared__ double total[M * M];
    int warp = threadIdx.x / 32, g = threadIdx.x % 32 / 4, t = threadIdx.x % 4;
    double sum[2][4][4] = {};
    for (int k = (blockIdx.x * WARPS + warp) * STEP; k < n; k += gridDim.x * WARPS * STEP) {
        double2 p[2][2], q[2][2]; // columns 16 h + 2 g and the next, of rows k + t + 4 e
        for (int h = 0; h < 2; h++)
            for (int e = 0; e < 2; e++) {
                p[h][e] = __ldcs(&a[(k + t + 4 * e) * (M / 2) + 8 * h + g]);
                q[h][e] = __ldcs(&b[(k + t + 4 * e) * (M / 2) + 8 * h + g]);
            }
        for (int i = 0; i < 2; i++)
            for (int h = 0; h < 2; h++) {
                mma(sum[i][2 * h], p[i][0], p[i][1], q[h][0].x, q[h][1].x);
                mma(sum[i][2 * h + 1], p[i][0], p[i][1], q[h][0].y, q[h][1].y);
            }
    }
    for (int turn = 0; turn < WARPS; turn++) {
        if (warp == turn)
#pragma unroll
            for (int e = 0; e < 32; e++)
                total[e * 32 + threadIdx.x % 32] = (turn ? total[e * 32 + threadIdx.x % 32] : 0) + sum[e / 16][e / 4 % 4][e % 4];
        __syncthreads();
    }
    for (int at = threadIdx.x; at < M * M; at += blockDim.x)
        parts[blockIdx.x * M * M + at] = total[at];
}

// Block e adds up what each lane had as its e-th sum.
__global__ void add_parts(int count, double *restrict c, const double *restrict parts)
{
    __shared__ double total[32][32];
    int e = blockIdx.x, lane = threadIdx.x;
    double sum = 0;
    for (int part = threadIdx.y; part < count; part += 32)
        sum += parts[part * M * M + e * 32 + lane];
    total[threadIdx.y][lane] = sum;
    __syncthreads();
    if (threadIdx.y == 0) {
        for (int y = 1; y < 32; y++)
            sum += total[y][lane];
        int i = e / 16 * 16 + lane / 4 * 2 + e % 4 / 2, j = e / 8 % 2 * 16 + (lane % 4 * 2 + e % 2) * 2 + e / 4 % 2;
        c[i * M + j] = sum;
    }
}

static void run(int n, int m, double *c, const double *a, const double *b)
{
    need_multiple(n, STEP);
    if (m != M) {
        fprintf(stderr, "this twin needs %d columns\n", M);
        exit(2);
    }
    int blocks = 2 * multiprocessors();
    double *dc = upload(c, m * m), *da = upload(a, n * m), *db = upload(b, n * m), *parts = on_device<double>(blocks * M * M);
    while (repeat()) {
        products<<<blocks, 32 * WARPS>>>(n, parts, (const double2 *)da, (const double2 *)db);
        add_parts<<<32, dim3(32, 32)>>>(blocks, dc, parts);
        finish();
    }
    download(c, dc, m * m);
}
