/* A launch that leaves more to the runtime, which knows the card and what ran before.
 *
 * Stored objects depend on this. Add to it; never change or remove. */
#ifndef GANGWAY_TUNING_H
#define GANGWAY_TUNING_H

#include "gangway_abi.h"

#ifdef __cplusplus
extern "C" {
#endif

/* How a kernel whose gangs may run in any order is to number them. */
struct gw_order {
  /* Unless `height` is 0, a grid of X by Y by Z goes in bands. It is launched as `width` times
   * `height`, by Z, by the number of bands, where `width` is X and the bands make up Y. */
  uint32_t reciprocal; /* 2^31 / width, rounded up, which divides exactly in this grid */
  uint16_t width;
  uint8_t height;
  uint8_t backward; /* 1 if each axis is numbered from the last, and otherwise 0 */
};

/* In place of gw_launch. The CPU targets ignore the last two arguments.
 *
 * If `rounds` is positive, a gang must take that many shares of the work to repay the cost of its
 * start and end. The grid is then at most a whole number of the waves that the card can hold. On
 * the CPU, a core may then get several gangs, and otherwise gets one.
 *
 * Unless it is null, `order` is one of the parameters, and is filled in. Only if `depth_bytes` is
 * positive may it have bands. Gangs that follow each other on axis 2 then share data, and each
 * thread touches that many bytes in a line along that axis. */
void gw_launch_tuned(struct gw_construct *construct, struct gw_kernel *kernel,
                     const struct gw_shape *shape, void *parameters, int32_t rounds,
                     int32_t depth_bytes, struct gw_order *order);

#ifdef __cplusplus
}
#endif

#endif
