/* The test of whether two accesses of a loop nest can meet. The compiler applies it to what it
 * knows, and compiled programs to what they learn at run time.
 *
 * Stored objects depend on every layout here. Add to it; never change or remove. */
#ifndef GANGWAY_OVERLAP_H
#define GANGWAY_OVERLAP_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* `factor` times any integer from `low` to `high`, other than 0 if `nonzero` is set. */
struct gw_term {
  int64_t factor;
  int64_t low;
  int64_t high;
  int64_t nonzero;
};

/* Returns 0 only if the sum of the terms cannot lie from `low` to `high`. It changes `terms`. */
int32_t gw_may_overlap(struct gw_term *terms, int64_t count, int64_t low, int64_t high);

#ifdef __cplusplus
}
#endif

#endif
