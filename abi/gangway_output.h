/* How device code on a GPU sends its text to the host. The driver's own buffer for printf
 * overwrites itself in silence when it is full; here a thread waits for room.
 *
 * Linked programs depend on every layout and name here. See GW_ABI_VERSION. */
#ifndef GANGWAY_OUTPUT_H
#define GANGWAY_OUTPUT_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum gw_stream { GW_STANDARD_OUTPUT = 1, GW_STANDARD_ERROR = 2 };

enum { GW_OUTPUT_SLOTS = 1 << 14, GW_OUTPUT_WORDS = 31 };

/* A thread takes the next tickets, and with each the slot `ticket % GW_OUTPUT_SLOTS`. It waits
 * until that slot's `turn` is its ticket, fills it, and adds 1 to `turn`. The host reads the slots
 * in order, and gives each to the ticket that is GW_OUTPUT_SLOTS later. */
struct gw_output_slot {
  uint32_t turn;
  uint16_t bytes;
  uint16_t stream; /* a gw_stream */
  uint64_t text[GW_OUTPUT_WORDS];
};

struct gw_output {
  uint32_t *tickets;            /* in device memory */
  struct gw_output_slot *slots; /* in pinned memory */
};

/* The name of the gw_output in GPU code. */
#define GW_OUTPUT_SYMBOL "gangway_output"

/* For device code. Where its members are null, the driver's printf serves. It is itself null on the
 * emulator, and only there does gw_simt_write do anything. */
const struct gw_output *gw_simt_output(void);
void gw_simt_write(int32_t stream, const char *text, uint32_t bytes);

/* C's fprintf, in the device library. Each promoted argument starts a word of `arguments`. */
int32_t gw_print(int32_t stream, const char *format, const uint64_t *arguments);

#ifdef __cplusplus
}
#endif

#endif
