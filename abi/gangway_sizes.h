/* What compiled programs ask about the device, to choose between two kernels.
 *
 * Stored objects depend on this. Add to it; never change or remove. */
#ifndef GANGWAY_SIZES_H
#define GANGWAY_SIZES_H

#include "gangway_abi.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Of the device that runs the construct; 1 on the CPU targets. */
int64_t gw_multiprocessors(const struct gw_construct *construct);

#ifdef __cplusplus
}
#endif

#endif
