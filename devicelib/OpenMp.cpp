// What the threads of an OpenMP team call on a device. See abi/gangway_openmp.h.
#include "abi/gangway_openmp.h"
#include "abi/gangway_simt.h"

#include <bit>
#include <cstdint>

int gw_omp_is_initial_device() { return 0; }

int gw_omp_team_size(int wanted) { return wanted; }

void gw_omp_start_thread(int thread) {
  // Barriers are of whole blocks, so any other layout would give wrong answers.
  if (thread != gw_simt_thread_index(0) || gw_simt_block_size(1) != 1)
    __builtin_trap();
}

// The idle lanes of a warp cannot join a card's barrier from another place in the code: with
// `barrier.red`, all lanes then get the result in the register that one of the places names.
void gw_omp_barrier(int is_whole, int threads, std::uint64_t *arrivals) {
  if (is_whole) {
    gw_simt_barrier();
    return;
  }
  gw_simt_fence(GW_FENCE_BLOCK);
  const std::uint64_t before = __atomic_fetch_add(arrivals, 1, __ATOMIC_RELAXED);
  const std::uint64_t all = before - (before % threads) + threads;
  do
    gw_simt_fence(GW_FENCE_BLOCK);
  while (__atomic_load_n(arrivals, __ATOMIC_RELAXED) < all);
  gw_simt_fence(GW_FENCE_BLOCK);
}

int gw_omp_turns(int *own) {
  const std::uint32_t lanes = gw_simt_active_mask();
  *own = std::popcount(lanes & ((1U << (gw_simt_thread_index(0) % GW_WARP_SIZE)) - 1));
  return std::popcount(lanes);
}

void gw_omp_lock(int *lock) {
  while (__atomic_exchange_n(lock, 1, __ATOMIC_RELAXED) != 0)
    gw_simt_fence(GW_FENCE_BLOCK);
  gw_simt_fence(GW_FENCE_DEVICE);
}

void gw_omp_unlock(int *lock) { __atomic_exchange_n(lock, 0, __ATOMIC_RELEASE); }

void gw_omp_flush() { gw_simt_fence(GW_FENCE_DEVICE); }
