/* The waits that synchronous directives leave until the host could tell.
 *
 * A thread that owes a wait runs only listed code, which calls gw_settle before anything that
 * another thread or the world outside could learn of, and before it passes to other code.
 *
 * Stored objects depend on every layout and name here. See GW_ABI_VERSION. */
#ifndef GANGWAY_WAITS_H
#define GANGWAY_WAITS_H

#include "gangway_abi.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The functions of one executable or shared library that settle waits. */
struct gw_code_list {
  /* Packed entries: a function's distance from its entry, in `distance_bytes`, and then its size in
   * four. That is the form of LLVM's PC sections. */
  const char *begin;
  const char *end;
  int64_t distance_bytes;
  /* The runtime keeps this nonzero while any thread may owe a wait. Those functions call gw_settle
   * only then, so they need no runtime in a program that has no directives. */
  uint8_t *is_owed;
};

/* Called as the executable or library is loaded and unloaded. */
void gw_register_code(const struct gw_code_list *list);
void gw_unregister_code(const struct gw_code_list *list);

/* Follows gw_begin in a compute construct whose kernels reach only the records that it maps. */
void gw_begin_late(struct gw_construct *construct);
/* Takes the place of gw_end in such a construct, and in a directive that only moves data. It leaves
 * the wait if the host could see none of the work, and its caller is listed. */
void gw_end_late(struct gw_construct *construct);

/* Takes the place of gw_end in a compute construct with an async clause. If its caller is listed,
 * its launches may be kept back to start with later ones. The thread then owes their start, as a
 * wait. */
void gw_end_queued(struct gw_construct *construct);

/* Does the wait that the thread owes, if there is one, unless `next` is an address in listed code.
 * A directive takes the wait over, so none is owed from gw_begin or gw_resume to its end. */
void gw_settle(const void *next);

/* A result of a synchronous construct, of at most eight bytes, that later ones read on the device.
 */
struct gw_future {
  uint64_t value;
  /* The construct must store the result at both, and only once. The later ones load it from the
   * second. */
  void *for_host;
  void *for_kernels;
  void *state[2];
};

/* Prepares a future, before the construct's launches. */
void gw_promise(struct gw_construct *construct, struct gw_future *future);
/* Waits until the result is stored, and puts it in `value`. No launch after this may use the
 * future. A wait that is owed stays so. */
void gw_await(struct gw_future *future);

#ifdef __cplusplus
}
#endif

#endif
