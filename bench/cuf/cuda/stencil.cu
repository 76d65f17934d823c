#include "../../cuda/twin.h"

__constant__ double centre = 0.4, around = 0.1;

__global__ void smooth(int n, double *restrict v, const double *restrict u)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x, j = blockIdx.y * blockDim.y + threadIdx.y;
    int at = ((blockIdx.z + 1) * n + j) * n + i;
    if (i > 0 && i < n - 1 && j > 0 && j < n - 1)
        v[at] = centre * u[at] + around * (u[at - 1] + u[at + 1] + u[at - n] + u[at + n] + u[at - n * n] + u[at + n * n]);
}

int main(int argc, char **argv)
{
    int n = size_arg(argc, argv, 1, 384, 3, 1024), all = n * n * n;
    double *u = noise_array(0, all), *v = poison_array(all);
    double *du = upload(u, all), *dv = upload(v, all);
    while (repeat()) {
        smooth<<<dim3(blocks_for(n, 64), blocks_for(n, 4), n - 2), dim3(64, 4)>>>(n, dv, du);
        finish();
    }
    download(v, dv, all);
    for (int k = 1; k < n - 1; k++)
        for (int j = 1; j < n - 1; j++)
            for (int i = 1, at = (k * n + j) * n + 1; i < n - 1; i++, at++)
                expect("v", at, v[at], 0.4 * u[at] + 0.1 * (u[at - 1] + u[at + 1] + u[at - n] + u[at + n] + u[at - n * n] + u[at + n * n]), 1e-14);
    return report("stencil", 16e-9 * (n - 2) * (n - 2) * (n - 2), "GB");
}
