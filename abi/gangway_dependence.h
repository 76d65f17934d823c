/* The tests of aliasing and dependence that a compute construct makes at run time, to learn whether
 * the variant that assumes there is none may run.
 *
 * Stored objects depend on every layout and number here. See GW_ABI_VERSION. */
#ifndef GANGWAY_DEPENDENCE_H
#define GANGWAY_DEPENDENCE_H

#include "gangway_abi.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Arrays that may overlap ---- */

enum gw_span_flag {
  GW_SPAN_WRITTEN = 1 << 0,
  GW_SPAN_DISTINCT = 1 << 1, /* the language keeps it apart from every other such span */
};

/* The addresses [begin, end). */
struct gw_span {
  uint64_t begin;
  uint64_t end;
  int64_t flags; /* gw_span_flag bits */
};

/* Whether a span that is written shares a byte with another. It sorts the spans. */
int32_t gw_spans_overlap(struct gw_span *spans, int64_t count);

/* ---- Scratch that nothing can read afterwards ---- */

/* Whether a mapped record alone holds its data on the device, so that gw_unmap will drop it. Always
 * 0 where the host's own memory is used. */
int32_t gw_ends_with_construct(struct gw_construct *construct, const struct gw_data *data);

/* ---- Scalars that a construct may reach by a second name ---- */

enum { GW_MOST_SCALARS = 64 };

struct gw_scalar {
  const void *host; /* null if it is absent */
  int64_t bytes;
  int64_t is_whole; /* it is a declared object, so no subscript leads to it from another */
};

enum gw_reach_kind {
  GW_REACH_OWN = 0,     /* every byte of the range belongs to the array */
  GW_REACH_AT_MOST = 1, /* the range is an upper bound, and may take in the array's neighbours */
  GW_REACH_ANY_POINTER = 2, /* through a pointer that the host cannot find */
  GW_REACH_CALL = 3,        /* the same, or as a global that a routine names */
  GW_REACH_CLAUSE = 4,      /* as GW_REACH_OWN, but its tables are read from the host */
};

/* Where some accesses go: the bytes [begin, end) from `base`. If there are `tables`, as for
 * `p[i][j]`, the bytes are counted from each pointer that the last of them selects. */
struct gw_reach {
  const void *base;
  int64_t begin; /* INT64_MIN and INT64_MAX if they are unknown */
  int64_t end;
  int64_t kind;     /* a gw_reach_kind */
  uint64_t scalars; /* a bit for each scalar that the accesses must not touch */
  int64_t table_count;
  const struct gw_range *tables;
};

/* Whether any reach may touch one of its scalars, once the construct has mapped its data. There are
 * at most GW_MOST_SCALARS. Call it before gw_map. */
int32_t gw_scalars_are_reached(struct gw_construct *construct, const struct gw_scalar *scalars,
                               int64_t scalar_count, const struct gw_reach *reaches,
                               int64_t reach_count);

/* ---- Iterations that may touch one element ---- */

/* Whether linear constraints may have a solution in integers; see LinearSolver.h. Each row of
 * `entries` is a sum: a factor for each unknown, and then a constant. The first `nonzero` sums must
 * not be 0, and the rest must be at least 0. Returns 0 only if they cannot. */
int32_t gw_may_be_solved(const int64_t *entries, int64_t rows, int64_t unknowns, int64_t nonzero);

#ifdef __cplusplus
}
#endif

#endif
