/* The operations that device code has beyond plain LLVM IR. The NVPTX and emulator targets each
 * implement all of them. Stored objects call them by name; see GW_ABI_VERSION.
 *
 * The rest of the model needs no call:
 * - Static shared memory is a global in address space 3, used through a cast to address space 0.
 * - Atomics are LLVM's atomic instructions, and order the whole device.
 * - A volatile load sees what other blocks stored before their fence. */
#ifndef GANGWAY_SIMT_H
#define GANGWAY_SIMT_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { GW_WARP_SIZE = 32, GW_SHARED_ADDRESS_SPACE = 3 };
enum gw_shuffle_mode { GW_SHUFFLE_INDEX, GW_SHUFFLE_UP, GW_SHUFFLE_DOWN, GW_SHUFFLE_XOR };
enum gw_fence_scope { GW_FENCE_BLOCK, GW_FENCE_DEVICE, GW_FENCE_SYSTEM };
enum gw_arithmetic { GW_ADD, GW_MULTIPLY, GW_DIVIDE, GW_ROOT, GW_FUSED };
enum gw_rounding { GW_TO_NEAREST, GW_TO_ZERO, GW_UPWARD, GW_DOWNWARD };

/* `axis`, `mode` and `scope` must be constants at the call. Indices and lanes count from 0. */
int32_t gw_simt_thread_index(int32_t axis);
int32_t gw_simt_block_index(int32_t axis);
int32_t gw_simt_block_size(int32_t axis);
int32_t gw_simt_grid_size(int32_t axis);

void gw_simt_barrier(void);
/* A barrier that returns how many threads passed a non-zero `predicate`. */
int32_t gw_simt_barrier_count(int32_t predicate);
void gw_simt_fence(int32_t scope);

/* A kernel that reaches this is launched with all its blocks at once. */
void gw_simt_grid_barrier(void);
/* A block that is in no cluster is a cluster of its own. */
void gw_simt_cluster_barrier(void);
int32_t gw_simt_cluster_rank(void);
int32_t gw_simt_cluster_size(void);
/* Where the block `rank` of this cluster has what this block has at `shared`. */
void *gw_simt_cluster_shared(void *shared, int32_t rank);

/* `mask` has a bit for each lane that takes part; lanes that have exited or do not exist are
 * not waited for. */
void gw_simt_warp_barrier(uint32_t mask);
uint32_t gw_simt_shuffle(int32_t mode, uint32_t mask, uint32_t value, int32_t operand,
                         int32_t width);
uint32_t gw_simt_ballot(uint32_t mask, int32_t predicate);
uint32_t gw_simt_active_mask(void);

/* One rounded operation, on as many operands as it takes, which is never fused with another.
 * `how` is a constant: four times a gw_arithmetic, plus a gw_rounding. */
float gw_simt_rounded_float(int32_t how, float x, float y, float z);
double gw_simt_rounded_double(int32_t how, double x, double y, double z);

int64_t gw_simt_cycles(void);
int64_t gw_simt_nanoseconds(void);

/* Starts a copy from global to shared memory. `bytes` is a constant, 4, 8 or 16, and both addresses
 * are multiples of it. `to` is undefined until this thread has waited for the copy, and for other
 * threads until a barrier after that. A thread waits for all its copies before it ends. A card that
 * has no asynchronous copies makes it at once. */
void gw_simt_copy_async(int32_t bytes, void *to, const void *from);
/* Makes a group, which may be empty, of the copies that the thread has started since its last. */
void gw_simt_copy_commit(void);
/* Waits for all but the thread's newest `pending` groups, which is a constant. */
void gw_simt_copy_wait(int32_t pending);

/* Whether the device has gw_simt_multiply, which is a constant for each kind of device. */
int32_t gw_simt_can_multiply(void);
/* A whole warp adds the product of a 16 by 8 matrix `a` and an 8 by 8 matrix `b` to `sums`, each of
 * which takes eight fused multiply-adds in order. With
 * g = lane / 4 and t = lane % 4, a lane has these rows and columns of each:
 *     sums (g, 2t) (g, 2t+1) (g+8, 2t) (g+8, 2t+1)
 *     a    (g, t)  (g+8, t)  (g, t+4)  (g+8, t+4)
 *     b    (t, g)  (t+4, g) */
void gw_simt_multiply(double sums[4], double a0, double a1, double a2, double a3, double b0,
                      double b1);

/* Returns `value`. The optimiser cannot see that, and so keeps what follows from it in its loop. */
int64_t gw_simt_opaque(int64_t value);

/* Keeps a variable of the thread in memory, where a debugger on the emulator can show it. */
void gw_simt_keep(void *variable);

/* The shared memory whose size the launch gave. */
void *gw_simt_dynamic_shared(void);

/* ---- Output ----
 *
 * Device code on a GPU sends its text to the host through a ring. The driver's own buffer for
 * printf overwrites itself in silence when it is full; here a thread waits for room. */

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
