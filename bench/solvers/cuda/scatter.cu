#include "../../cuda/twin.h"
#include "../scatter.c"

// Neighbouring lanes that add to the same node join their terms, and the first of them adds the total.
__device__ inline void add_runs(double *sum, int node, double term)
{
    unsigned lane = threadIdx.x % 32;
    int before = __shfl_up_sync(~0u, node, 1);
    unsigned starts = __ballot_sync(~0u, lane == 0 || before != node);
    unsigned left = __ffs(starts >> lane >> 1 | 1u << (31 - lane)); // to the start of the next run
    for (unsigned step = 1; __any_sync(~0u, step < left); step *= 2) {
        double next = __shfl_down_sync(~0u, term, step);
        if (step < left)
            term += next;
    }
    if (starts >> lane & 1 && node >= 0)
        atomicAdd(&sum[node], term);
}

__global__ void __launch_bounds__(256) scatter(int edges, double *restrict sum, const double *restrict flux, const int *restrict from, const int *restrict to)
{
    int e = blockIdx.x * 256 + threadIdx.x;
    double term = e < edges ? flux[e] : 0;
    int first = e < edges ? from[e] : -1;
    if (e < edges)
        atomicAdd(&sum[to[e]], -term);
    add_runs(sum, first, term);
}

static void run(int nodes, int edges, double *sum, const double *flux, const int *from, const int *to)
{
    double *dsum = upload(sum, nodes), *dflux = upload(flux, edges);
    int *dfrom = upload(from, edges), *dto = upload(to, edges);
    while (repeat()) {
        CUDA(cudaMemsetAsync(dsum, 0, nodes * sizeof(double)));
        scatter<<<blocks_for(edges, 256), 256>>>(edges, dsum, dflux, dfrom, dto);
        finish();
    }
    download(sum, dsum, nodes);
}
