// Linked into each program that has objects built with -gpu=managed or -gpu=pinned. Any library may
// free what those allocate, so `free` and `realloc` are replaced for the whole process.
#include "abi/gangway_cuda.h"

#include <cstdint>

extern "C" {

/// The table of Flang's runtime; absent from a program with no Fortran.
[[gnu::weak]] extern gw_cuda_allocator
    fortranAllocators asm("_ZN7Fortran7runtime17allocatorRegistryE");
void *reallocOrdinary(void *, size_t) asm("__libc_realloc");

void gw_heap_start(std::int32_t memory) {
  gw_heap_choose(memory);
  if (&fortranAllocators)
    fortranAllocators = {[](std::uint64_t bytes, std::int64_t *) { return gw_heap_malloc(bytes); },
                         gw_heap_free};
}

void free(void *address) { gw_heap_free(address); }

/// The ordinary memory of other libraries stays ordinary.
void *realloc(void *address, size_t bytes) {
  return gw_heap_size(address) != 0 ? gw_heap_realloc(address, bytes)
                                    : reallocOrdinary(address, bytes);
}

} // extern "C"
