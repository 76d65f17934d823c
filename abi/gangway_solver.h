/* The test of whether linear constraints have a solution in integers, such as two iterations that
 * touch one element. The compiler applies it to what it knows, and compiled programs to what they
 * learn at run time.
 *
 * Stored objects depend on the layout here. See GW_ABI_VERSION. */
#ifndef GANGWAY_SOLVER_H
#define GANGWAY_SOLVER_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Each row of `entries` is a sum: a factor for each unknown, and then a constant. The first
 * `nonzero` sums must not be 0, and the rest must be at least 0. Returns 0 only if they cannot. */
int32_t gw_may_be_solved(const int64_t *entries, int64_t rows, int64_t unknowns, int64_t nonzero);

#ifdef __cplusplus
}
#endif

#endif
