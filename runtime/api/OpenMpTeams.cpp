// What the code of a target region calls on the CPU. See abi/gangway_openmp.h.
#include "abi/gangway_openmp.h"

#include <atomic>
#include <thread>

int gw_omp_team_size(int /*wanted*/) { return 1; }
void gw_omp_start_thread(int /*thread*/) {}
void gw_omp_barrier(int /*is_whole*/, int /*threads*/, std::uint64_t * /*arrivals*/) {
  gw_omp_flush();
}

int gw_omp_turns(int *own) {
  *own = 0;
  return 1;
}

void gw_omp_lock(int *lock) {
  while (std::atomic_ref(*lock).exchange(1, std::memory_order_acquire) != 0)
    std::this_thread::yield();
}

void gw_omp_unlock(int *lock) { std::atomic_ref(*lock).store(0, std::memory_order_release); }

void gw_omp_flush() { std::atomic_thread_fence(std::memory_order_seq_cst); }
