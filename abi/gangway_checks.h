/* What the checks of -Mbounds, -gpu=check and -gpu=autocompare call in the runtime library.
 *
 * Stored objects depend on every layout and name here. See GW_ABI_VERSION. */
#ifndef GANGWAY_CHECKS_H
#define GANGWAY_CHECKS_H

#include "gangway_abi.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Subscripts ---- */

/* Ends the program. `format` is for printf, and takes the three numbers with %ld. The device
 * library has its own, which leaves its arguments in a gw_failed_check and stops the kernel. */
void gw_check_failed(const char *file, int64_t line, const char *format, int64_t first,
                     int64_t second, int64_t third);

enum gw_check_state { GW_CHECK_NONE, GW_CHECK_CLAIMED, GW_CHECK_WRITTEN };
enum { GW_CHECK_TEXT_BYTES = 1024 };

struct gw_failed_check {
  int32_t state; /* a gw_check_state */
  int32_t thread[3];
  int32_t block[3];
  int64_t line;
  int64_t numbers[3];
  char file[GW_CHECK_TEXT_BYTES];
  char format[GW_CHECK_TEXT_BYTES];
};

/* In pinned memory, which the host can read after a kernel has stopped. It is set before the first
 * launch of a kernel that refers to it. */
/* NOLINTNEXTLINE(bugprone-dynamic-static-initializers): it starts as null. */
extern struct gw_failed_check *gw_first_failed_check;

/* ---- Stale copies ---- */

/* Host code is about to read these bytes, or has written them. */
void gw_host_reads(const struct gw_site *site, const void *address, int64_t bytes);
void gw_host_wrote(const struct gw_site *site, const void *address, int64_t bytes);
/* The same for the array of a gw_descriptor. */
void gw_host_reads_array(const struct gw_site *site, const void *descriptor);
void gw_host_wrote_array(const struct gw_site *site, const void *descriptor);
/* The variable that was at `address` is gone. `bytes` is 0 if its size is not known. */
void gw_host_forgets(const void *address, int64_t bytes);

/* ---- Comparison with the host ---- */

enum gw_category { GW_OTHER, GW_SIGNED, GW_UNSIGNED, GW_LOGICAL, GW_REAL, GW_COMPLEX };

struct gw_subscript {
  int64_t lower;
  int64_t stride; /* in bytes */
};

/* What a message needs to name an element of a variable that a compute construct uses. */
struct gw_variable {
  const char *name;
  const void *base; /* of its data on the host; null if it is absent */
  int64_t element_bytes;
  int32_t category; /* a gw_category */
  int32_t flags;    /* GW_FORTRAN, or 0 */
  int64_t rank;
  const struct gw_subscript *subscripts; /* in the order of the source */
};

/* A compute construct that is compared calls the first after gw_map, and the second before
 * gw_unmap. If that returns non-zero the construct starts again, from the stores to its record,
 * and runs on the host. The second time it returns zero, with the records as they were. */
void gw_compare_begin(struct gw_construct *construct, struct gw_data *data, int64_t count,
                      const struct gw_variable *variables, int64_t variable_count);
int32_t gw_compare_repeats(struct gw_construct *construct);
/* Between those two: the host cannot repeat this construct, for that reason. */
void gw_compare_refuse(const char *reason);

#ifdef __cplusplus
}
#endif

#endif
