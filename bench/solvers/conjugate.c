/* Conjugate gradients for Poisson's equation on a small grid. The host takes both dot products of
 * each step, and tests the residual.  Usage: conjugate [side] */
#include "../bench.h"

enum { MOST_STEPS = 200 };
#define TOLERANCE 1e-30

/* The arrays have a border of zeros. Returns the square of the residual. */
static double run(int n, double *restrict x, const double *restrict b)
#ifdef TWIN
;
#else
{
    int w = n + 2, cells = w * w;
    double *restrict r = NEW(double, cells), *restrict p = NEW(double, cells), *restrict q = NEW(double, cells), rr = 0;
    #pragma acc data copyout(x[0:cells]) copyin(b[0:cells]) create(r[0:cells], p[0:cells], q[0:cells])
    while (repeat()) {
        rr = 0;
        #pragma acc parallel loop reduction(+:rr)
        for (int at = 0; at < cells; at++) {
            x[at] = q[at] = 0;
            r[at] = p[at] = b[at];
            rr += b[at] * b[at];
        }
        for (int step = 0; step < MOST_STEPS && rr > TOLERANCE; step++) {
            double pq = 0, next = 0;
            #pragma acc parallel loop collapse(2) reduction(+:pq)
            for (int j = 1; j <= n; j++)
                for (int i = 1; i <= n; i++) {
                    int at = j * w + i;
                    q[at] = 4 * p[at] - p[at - 1] - p[at + 1] - p[at - w] - p[at + w];
                    pq += p[at] * q[at];
                }
            double alpha = rr / pq;
            #pragma acc parallel loop reduction(+:next)
            for (int at = 0; at < cells; at++) {
                x[at] += alpha * p[at];
                r[at] -= alpha * q[at];
                next += r[at] * r[at];
            }
            double beta = next / rr;
            rr = next;
            #pragma acc parallel loop
            for (int at = 0; at < cells; at++)
                p[at] = r[at] + beta * p[at];
        }
    }
    return rr;
}
#endif

/* The residual that the steps have carried must be the true one, and smaller than the first. */
int main(int argc, char **argv)
{
    int n = size_arg(argc, argv, 1, 256, 2, 4096), w = n + 2;
    double *x = poison_array(w * w), *b = noise_array(1, w * w), first = 0, last = 0;
    for (int j = 0; j < w; j++)
        for (int i = 0; i < w; i++) {
            b[j * w + i] = i % (n + 1) && j % (n + 1) ? b[j * w + i] - 0.5 : 0;
            first += b[j * w + i] * b[j * w + i];
        }

    double rr = run(n, x, b);

    for (int j = 1; j <= n; j++)
        for (int i = 1, at = j * w + 1; i <= n; i++, at++) {
            double residual = b[at] - (4 * x[at] - x[at - 1] - x[at + 1] - x[at - w] - x[at + w]);
            last += residual * residual;
        }
    expect("residual", 0, last, rr, 1e-12 * first);
    expect("residual", 1, last, 0, first / 4);
    return report("conjugate", 1e-3 * MOST_STEPS, "kstep");
}
