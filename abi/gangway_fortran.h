/* The descriptor by which Flang passes arrays: its CFI_cdesc_t. */
#ifndef GANGWAY_FORTRAN_H
#define GANGWAY_FORTRAN_H

#include <stdint.h>

enum { GW_MAX_RANK = 15 };

struct gw_dimension {
  int64_t lower;
  int64_t extent; /* -1 in the last dimension of an assumed-size array */
  int64_t stride; /* in bytes */
};

struct gw_descriptor {
  char *base;
  int64_t element_bytes;
  int32_t version;
  uint8_t rank;
  int8_t type;
  uint8_t attribute;
  uint8_t extra; /* bit 0: an addendum follows the dimensions; bits 1 to 3: the allocator */
  struct gw_dimension dimensions[GW_MAX_RANK]; /* only the first `rank` exist */
};

#endif
