// The scalars stay on the card. A step is one graph of three kernels, and the host polls mapped
// memory for the residual while the third runs.
#include "../../cuda/twin.h"
#include "../conjugate.c"

constexpr int THREADS = 256, MOST_BLOCKS = 256;

struct Scalars {
    double rr, alpha, beta, shares[MOST_BLOCKS];
    unsigned ticket;
};

__device__ inline double block_sum(double term)
{
    __shared__ double warps[THREADS / 32];
    for (int step = 16; step; step /= 2)
        term += __shfl_xor_sync(~0u, term, step);
    if (threadIdx.x % 32 == 0)
        warps[threadIdx.x / 32] = term;
    __syncthreads();
    term = 0;
    for (double each : warps)
        term += each;
    return term;
}

// One thread of the last block calls `use` with the sum of all the threads' terms.
template <typename Use> __device__ inline void grid_sum(Scalars *s, double term, Use use)
{
    term = block_sum(term);
    if (threadIdx.x == 0) {
        s->shares[blockIdx.x] = term;
        __threadfence();
    }
    if (!__syncthreads_or(threadIdx.x == 0 && atomicInc(&s->ticket, gridDim.x - 1) == gridDim.x - 1))
        return;
    term = block_sum(threadIdx.x < gridDim.x ? __ldcg(&s->shares[threadIdx.x]) : 0);
    if (threadIdx.x == 0)
        use(term);
}

#define EACH(at, count) for (int at = blockIdx.x * THREADS + threadIdx.x; at < (count); at += gridDim.x * THREADS)

__global__ void begin(int cells, Scalars *s, volatile double *seen, double *x, double *r, double *p, double *q, const double *b)
{
    double sum = 0;
    EACH(at, cells) {
        x[at] = q[at] = 0;
        r[at] = p[at] = b[at];
        sum += b[at] * b[at];
    }
    grid_sum(s, sum, [&](double rr) { *seen = s->rr = rr; });
}

__global__ void apply(int n, Scalars *s, double *restrict q, const double *restrict p)
{
    double sum = 0;
    EACH(point, n * n) {
        int w = n + 2, at = (point / n + 1) * w + point % n + 1;
        q[at] = 4 * p[at] - p[at - 1] - p[at + 1] - p[at - w] - p[at + w];
        sum += p[at] * q[at];
    }
    grid_sum(s, sum, [&](double pq) { s->alpha = s->rr / pq; });
}

__global__ void advance(int cells, Scalars *s, volatile double *seen, double *restrict x, double *restrict r, const double *restrict p, const double *restrict q)
{
    double sum = 0, alpha = s->alpha;
    EACH(at, cells) {
        x[at] += alpha * p[at];
        r[at] -= alpha * q[at];
        sum += r[at] * r[at];
    }
    grid_sum(s, sum, [&](double next) { s->beta = next / s->rr, *seen = s->rr = next; });
}

__global__ void turn(int cells, const Scalars *s, double *restrict p, const double *restrict r)
{
    EACH(at, cells) p[at] = r[at] + s->beta * p[at];
}

static double run(int n, double *x, const double *b)
{
    int cells = (n + 2) * (n + 2), blocks = min(MOST_BLOCKS, (int)blocks_for(cells, THREADS));
    double *dx = upload(x, cells), *r = upload(x, cells), *p = upload(x, cells), *q = upload(x, cells), *db = upload(b, cells), rr = 0;
    Scalars zeros = {}, *s = upload(&zeros, 1);
    volatile double *seen = pinned<double>(1);
    auto await = [&] {
        while ((rr = *seen) < 0) {}
        *seen = -1;
    };
    *seen = -1;

    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t one_step;
    CUDA(cudaStreamCreate(&stream));
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    apply<<<blocks, THREADS, 0, stream>>>(n, s, q, p);
    advance<<<blocks, THREADS, 0, stream>>>(cells, s, seen, dx, r, p, q);
    turn<<<blocks, THREADS, 0, stream>>>(cells, s, p, r);
    CUDA(cudaStreamEndCapture(stream, &graph));
    CUDA(cudaGraphInstantiate(&one_step, graph));
    while (repeat()) {
        begin<<<blocks, THREADS>>>(cells, s, seen, dx, r, p, q, db);
        await();
        for (int step = 0; step < MOST_STEPS && rr > TOLERANCE; step++) {
            CUDA(cudaGraphLaunch(one_step, 0));
            await();
        }
        finish();
    }
    download(x, dx, cells);
    return rr;
}
