/* Each edge of an unstructured mesh adds its flux to one node and takes it from another. The
 * edges are sorted by their first node, as meshes are stored.  Usage: scatter [nodes] */
#include "../bench.h"

enum { DEGREE = 7 }; /* edges that start at each node */

static void run(int nodes, int edges, double *restrict sum, const double *restrict flux,
                const int *restrict from, const int *restrict to)
#ifdef TWIN
;
#else
{
    #pragma acc data copy(sum[0:nodes]) copyin(flux[0:edges], from[0:edges], to[0:edges])
    while (repeat()) {
        #pragma acc parallel loop
        for (int i = 0; i < nodes; i++)
            sum[i] = 0;
        #pragma acc parallel loop
        for (int e = 0; e < edges; e++) {
            #pragma acc atomic update
            sum[from[e]] += flux[e];
            #pragma acc atomic update
            sum[to[e]] -= flux[e];
        }
    }
}
#endif

int main(int argc, char **argv)
{
    int nodes = size_arg(argc, argv, 1, 1 << 22, 1, 1 << 26), edges = DEGREE * nodes;
    double *sum = poison_array(nodes), *flux = noise_array(1, edges), *want = NEW(double, nodes);
    int *from = NEW(int, edges), *to = NEW(int, edges);
    memset(want, 0, nodes * sizeof *want);
    for (int e = 0; e < edges; e++) {
        from[e] = e / DEGREE;
        to[e] = (from[e] + (int)(noise(2, e) * 20000)) % nodes;
        want[from[e]] += flux[e];
        want[to[e]] -= flux[e];
    }

    run(nodes, edges, sum, flux, from, to);

    for (int i = 0; i < nodes; i++)
        expect("sum", i, sum[i], want[i], 1e-12);
    return report("scatter", 1e-9 * (16.0 * edges + 24.0 * nodes), "GB");
}
