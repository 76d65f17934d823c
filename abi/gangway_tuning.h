/* A launch that leaves more to the runtime, which knows the card and what ran before.
 *
 * Stored objects depend on this. Add to it; never change or remove. */
#ifndef GANGWAY_TUNING_H
#define GANGWAY_TUNING_H

#include "gangway_abi.h"

#ifdef __cplusplus
extern "C" {
#endif

/* In place of gw_launch. The CPU targets ignore the last two arguments.
 *
 * If `rounds` is positive, a gang must take that many shares of the work to repay the cost of its
 * start and end. The grid is then at most a whole number of the waves that the card can hold.
 *
 * Unless it is null, `backward` is one of the parameters, of a kernel whose gangs may run in any
 * order. It is set to 1 if they are to be numbered from the last, and otherwise to 0. */
void gw_launch_tuned(struct gw_construct *construct, struct gw_kernel *kernel,
                     const struct gw_shape *shape, void *parameters, int32_t rounds,
                     int32_t *backward);

#ifdef __cplusplus
}
#endif

#endif
