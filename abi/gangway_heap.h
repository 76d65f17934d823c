/* The heap of a program built with -gpu=managed or -gpu=pinned. Its objects call these in place of
 * the C and C++ libraries' functions of the same names.
 *
 * Stored objects depend on every name and number here. See GW_ABI_VERSION. */
#ifndef GANGWAY_HEAP_H
#define GANGWAY_HEAP_H

#include "gangway_cuda.h"

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Each such object calls this as it is loaded, with GW_CUDA_MANAGED or GW_CUDA_PINNED. It is in
 * libgangway_heap.a, with the `free` and `realloc` that it gives the whole process. */
void gw_heap_start(int32_t memory);
/* Managed wins over pinned. It touches no device. */
void gw_heap_choose(int32_t memory);

void *gw_heap_malloc(size_t bytes);
void *gw_heap_calloc(size_t count, size_t bytes);
void *gw_heap_aligned_alloc(size_t alignment, size_t bytes);
int gw_heap_posix_memalign(void **address, size_t alignment, size_t bytes);
/* These throw std::bad_alloc. */
void *gw_heap_new(size_t bytes);
void *gw_heap_aligned_new(size_t bytes, size_t alignment);

/* These take ordinary memory too. */
void *gw_heap_realloc(void *address, size_t bytes);
void gw_heap_free(void *address);
/* The usable bytes at `address`; 0 if it is ordinary memory. */
size_t gw_heap_size(const void *address);

#ifdef __cplusplus
}
#endif

#endif
