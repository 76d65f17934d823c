/* What the emulator's code for a kernel calls in the runtime library.
 *
 * Linked programs depend on every layout and name here. See GW_ABI_VERSION. */
#ifndef GANGWAY_EMULATOR_H
#define GANGWAY_EMULATOR_H

#include "gangway_abi.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Lets a kernel skip the call for most accesses. One of at most GW_EMU_QUICK_BYTES, whose `offset`
 * from `base` is below `bytes`, is valid if `whole[offset / GW_EMU_GRANULE]` is set, and is made at
 * its address plus `bytes`. When `bytes` is 0, every access must make the call. The map does not
 * change during a launch. */
enum { GW_EMU_GRANULE = 256, GW_EMU_QUICK_BYTES = 16 };
struct gw_emu_map {
  uint64_t base;
  uint64_t bytes;
  const char *whole;
};
extern struct gw_emu_map gw_emu_quick;

/* What the four queries of indices and sizes below would return for the running thread. */
struct gw_emu_place {
  int32_t thread_index[3];
  int32_t block_index[3];
  int32_t block_size[3];
  int32_t grid_size[3];
};
extern struct gw_emu_place gw_emu_here;

/* Every site that a kernel passes is the start of one of these. */
struct gw_emu_site {
  struct gw_site place;
  const char *accessed; /* such as "'a'" or "a pointer in 'mesh'"; may be empty */
};

/* Checks an access by the running thread, and returns the address at which to make it. */
void *gw_emu_read(const struct gw_site *site, void *address, int64_t bytes);
void *gw_emu_write(const struct gw_site *site, void *address, int64_t bytes);
/* The same for an atomic or volatile access, before which other threads may run. */
void *gw_emu_atomic(const struct gw_site *site, void *address, int64_t bytes, int32_t writes);

/* Ends the program, for an access at `offset` in a private, shared or constant variable that has
 * only `size` bytes. */
void gw_emu_outside(const struct gw_site *site, int64_t offset, int64_t bytes, int64_t size,
                    int32_t writes);

/* The operations of gangway_simt.h. Each barrier of the source has a site of its own. */
int32_t gw_emu_thread_index(int32_t axis);
int32_t gw_emu_block_index(int32_t axis);
int32_t gw_emu_block_size(int32_t axis);
int32_t gw_emu_grid_size(int32_t axis);
int32_t gw_emu_barrier(const struct gw_site *site, int32_t predicate);
uint32_t gw_emu_shuffle(const struct gw_site *site, int32_t mode, uint32_t mask, uint32_t value,
                        int32_t operand, int32_t width);
uint32_t gw_emu_ballot(const struct gw_site *site, uint32_t mask, int32_t predicate);
uint32_t gw_emu_active_mask(const struct gw_site *site);
void gw_emu_multiply(const struct gw_site *site, double sums[4], double a0, double a1, double a2,
                     double a3, double b0, double b1);
void gw_emu_fence(void);
void gw_emu_copy_async(const struct gw_site *site, int32_t bytes, void *to, void *from);
void gw_emu_copy_commit(const struct gw_site *site);
void gw_emu_copy_wait(const struct gw_site *site, int32_t pending);
void gw_emu_grid_barrier(const struct gw_site *site);
void gw_emu_cluster_barrier(const struct gw_site *site);
int32_t gw_emu_cluster_rank(void);
int32_t gw_emu_cluster_size(void);
void *gw_emu_cluster_shared(const struct gw_site *site, void *shared, int32_t rank);
float gw_emu_rounded_float(int32_t how, float x, float y, float z);
double gw_emu_rounded_double(int32_t how, double x, double y, double z);
int64_t gw_emu_nanoseconds(void);
void *gw_emu_dynamic_shared(void);

/* What GW_STACK_ROOM_SYMBOL would hold. */
int64_t gw_emu_stack_room(void);
/* Adds a recursive call's frame to the thread's stack, or takes it off if `bytes` is negative. */
void gw_emu_grow_stack(const struct gw_site *site, int64_t bytes);

/* `text` is in the thread's stack or the heap. See gangway_simt.h. */
void gw_emu_print(int32_t stream, const char *text, uint32_t bytes);
/* For the device library's messages, which have only %s and %d. `arguments` holds each value at its
 * natural alignment, as CUDA's vprintf takes. */
int32_t gw_emu_vprintf(const struct gw_site *site, const char *format, const char *arguments);
void *gw_emu_malloc(uint64_t bytes);
void gw_emu_free(const struct gw_site *site, void *address);
/* Where a library on the host, such as MPI, finds the buffer at `address`. Any address but that of
 * live data on an emulated device is returned as it is. */
void *gw_emu_library_buffer(void *address);
/* End the program. */
void gw_emu_trap(const struct gw_site *site);
void gw_emu_assert_fail(const struct gw_site *site, const char *condition);

#ifdef __cplusplus
}
#endif

#endif
