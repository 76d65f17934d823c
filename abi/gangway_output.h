/* How Fortran's device code on a GPU sends its text to the host. The driver's own buffer for printf
 * overwrites itself in silence when it is full; here a thread waits for room.
 *
 * Linked programs depend on every layout and name here. See GW_ABI_VERSION. */
#ifndef GANGWAY_OUTPUT_H
#define GANGWAY_OUTPUT_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { GW_OUTPUT_SLOTS = 1 << 14, GW_OUTPUT_WORDS = 31 };

/* A thread takes the next ticket, and with it slot `ticket % GW_OUTPUT_SLOTS`. It waits until that
 * slot's `turn` is its ticket, fills it, and adds 1 to `turn`. The host reads the slots in order,
 * and gives each to the ticket that is GW_OUTPUT_SLOTS later. */
struct gw_output_slot {
  uint32_t turn;
  uint32_t bytes;
  uint64_t text[GW_OUTPUT_WORDS];
};

struct gw_output {
  uint32_t *tickets;            /* in device memory */
  struct gw_output_slot *slots; /* in pinned memory */
};

/* The name of the gw_output in GPU code. */
#define GW_OUTPUT_SYMBOL "gangway_output"

/* For device code. Null on the emulator. Where it or its members are null, printf serves. */
const struct gw_output *gw_simt_output(void);

#ifdef __cplusplus
}
#endif

#endif
