/* What compiled code tells the profile of GANGWAY_ACC_TIME, from which that works out each launch's
 * bytes and its advice. With the profile off, the code only tests gw_is_profiling.
 *
 * Stored objects depend on every layout and name here. See GW_ABI_VERSION. */
#ifndef GANGWAY_PROFILE_H
#define GANGWAY_PROFILE_H

#include "gangway_abi.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Nonzero from the first gw_begin of a run that has the profile. */
extern uint8_t gw_is_profiling;

/* The host's loops around a directive. */
struct gw_directive_note {
  struct gw_site outermost; /* perhaps in a caller; its line is 0 if none is known */
  int64_t innermost_line;   /* in the directive's own function, or 0 */
  int32_t is_fortran;
  int32_t has_cuda_data; /* it may then be a !$cuf kernel loop */
};

/* Follows gw_begin. */
void gw_note_directive(struct gw_construct *construct, const struct gw_directive_note *note);

/* A `sum` below is an index of gw_launch_note::sums, or this. */
enum { GW_UNKNOWN_SUM = -1 };

/* The first of a launch's values is always 1. */
struct gw_term {
  int64_t factor;
  int64_t value; /* its index */
};

enum gw_loop_flag {
  GW_LOOP_ON_THREADS = 1 << 0, /* a GPU's blocks or threads share it out */
  GW_LOOP_ON_CORES = 1 << 1,
  GW_LOOP_IN_TILE = 1 << 2, /* a block spans several iterations, but its lanes do not */
  GW_LOOP_UNEVEN = 1 << 3,  /* `trips` is only the most that it has */
  GW_LOOP_ON_HOST = 1 << 4, /* the host runs it, around the launch */
  GW_LOOP_PARALLEL = 1 << 5,
  GW_LOOP_SEQ = 1 << 6,          /* a directive keeps it in order */
  GW_LOOP_OF_ALGORITHM = 1 << 7, /* it is not the user's, but part of a parallel algorithm */
};

struct gw_loop_note {
  const char *reason; /* why it is not parallel; it and `remedy` may be empty */
  const char *remedy;
  int32_t line;
  int32_t parent; /* an earlier loop of the kernel, or -1 */
  int32_t trips;  /* a sum */
  int32_t flags;  /* gw_loop_flag bits */
  /* Roughly, the additions that would take as long as one iteration's arithmetic, without the loops
   * in it. */
  int32_t operations;
  int32_t divisions; /* how many of those are divisions or roots that must be exact */
};

enum gw_access_flag {
  GW_ACCESS_READS = 1 << 0,
  GW_ACCESS_WRITES = 1 << 1,
  GW_ACCESS_CERTAIN = 1 << 2, /* it happens in every iteration */
};

enum { GW_NOTED_DEPTH = 6 };

struct gw_access_note {
  int32_t array; /* an index of gw_launch_note::arrays */
  int32_t line;
  int32_t bytes;
  int32_t flags;  /* gw_access_flag bits */
  int32_t loop;   /* the innermost of the kernel's around it, or -1 */
  int32_t lanes;  /* the loop along which neighbouring threads lie, or -1 */
  int32_t offset; /* a sum: the first byte, from any origin that the array's accesses share */
  /* Sums: the bytes that it moves for an iteration of `loop`, of its parent, and so on. */
  int32_t steps[GW_NOTED_DEPTH];
};

/* One of the reasons for which a fallback may run. */
struct gw_cause_note {
  const char *arrays; /* those that may overlap, in words; empty for a test of subscripts */
  int64_t holds;      /* a sum, which is nonzero if this is the reason */
};

enum gw_launch_flag {
  GW_LAUNCH_FALLBACK = 1 << 0,
  GW_LAUNCH_HAS_SPECIAL = 1 << 1, /* other sizes may get a special schedule */
  GW_LAUNCH_SIZED = 1 << 2,       /* clauses set the numbers of gangs or threads */
};

/* A kernel, as its general schedule runs it. */
struct gw_launch_note {
  const struct gw_term *terms;
  const int32_t *sums; /* sum i is of the terms from sums[i] to below sums[i + 1] */
  const char *const *arrays;
  const struct gw_loop_note *loops;
  const struct gw_access_note *accesses;
  const struct gw_cause_note *causes;
  int32_t value_count;
  int32_t sum_count;
  int32_t loop_count;
  int32_t access_count;
  int32_t cause_count;
  int32_t is_special; /* a sum, which is nonzero if a special schedule runs instead */
  int32_t flags;      /* gw_launch_flag bits */
};

/* These two come just before gw_launch. Between them the host computes the values, and whatever
 * the runtime does for that is left out of its reports. */
void gw_begin_note(struct gw_construct *construct);
void gw_note_launch(struct gw_construct *construct, const struct gw_launch_note *note,
                    const int64_t *values);

#ifdef __cplusplus
}
#endif

#endif
