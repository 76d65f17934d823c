// The intrinsics of modules/cudadevice.cuf.
#include "abi/gangway_simt.h"

#include <array>
#include <bit>
#include <cstdint>

namespace {

using i4 = std::int32_t;
using i8 = std::int64_t;
using u4 = std::uint32_t;
using u8 = std::uint64_t;
using r4 = float;
using r8 = double;

constexpr u4 allLanes = ~0U;

template <gw_shuffle_mode Mode, typename T>
[[gnu::always_inline]] T shuffle(T value, i4 operand, i4 width) {
  auto words = std::bit_cast<std::array<u4, sizeof(T) / 4>>(value);
  words[0] = gw_simt_shuffle(Mode, allLanes, words[0], operand, width);
  if constexpr (sizeof(T) == 8)
    words[1] = gw_simt_shuffle(Mode, allLanes, words[1], operand, width);
  return std::bit_cast<T>(words);
}

template <typename T>
T exchange(T *address, T value) {
  T old{};
  __atomic_exchange(address, &value, &old, __ATOMIC_RELAXED);
  return old;
}

template <typename T>
T compareAndSwap(T *address, T expected, T value) {
  __atomic_compare_exchange(address, &expected, &value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return expected;
}

i4 signed24(i4 value) { return static_cast<i4>(static_cast<u4>(value) << 8U) >> 8; }

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): one line for each generic.
#define INTEGERS(form, ...) form(i4, __VA_ARGS__) form(i8, __VA_ARGS__)
#define NUMBERS(form, ...) INTEGERS(form, __VA_ARGS__) form(r4, __VA_ARGS__) form(r8, __VA_ARGS__)
#define ATOMIC(T, name)                                                                            \
  T gw_cuda_atomic_##name##_##T(T *address, T value) {                                             \
    return __atomic_fetch_##name(address, value, __ATOMIC_RELAXED);                                \
  }
#define REPLACING(T, ...)                                                                          \
  T gw_cuda_atomic_exch_##T(T *address, T value) { return exchange(address, value); }              \
  T gw_cuda_atomic_cas_##T(T *address, T expected, T value) {                                      \
    return compareAndSwap(address, expected, value);                                               \
  }                                                                                                \
  T gw_cuda_atomic_sub_##T(T *address, T value) { return gw_cuda_atomic_add_##T(address, -value); }
#define SHUFFLE(T, name, mode, first)                                                              \
  T gw_cuda_##name##_##T##_within(T value, i4 lane, i4 width) {                                    \
    return shuffle<mode>(value, lane - first, width);                                              \
  }                                                                                                \
  T gw_cuda_##name##_##T(T value, i4 lane) {                                                       \
    return shuffle<mode>(value, lane - first, GW_WARP_SIZE);                                       \
  }
#define LOAD(T, name, qualifier)                                                                   \
  T gw_cuda_##name##_##T(const qualifier T *address) { return *address; }
// A predicate is an integer or a logical.
#define VOTE(name, result)                                                                         \
  i4 gw_cuda_##name##_i4(i4 predicate) { return static_cast<i4>(result); }                         \
  i4 gw_cuda_##name##_l4(i4 predicate) { return static_cast<i4>(result); }
#define MASKED_VOTE(name, result)                                                                  \
  i4 gw_cuda_##name##_i4(u4 mask, i4 predicate) { return static_cast<i4>(result); }                \
  i4 gw_cuda_##name##_l4(u4 mask, i4 predicate) { return static_cast<i4>(result); }
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {

void gw_cuda_syncthreads() { gw_simt_barrier(); }
VOTE(syncthreads_count, gw_simt_barrier_count(predicate))
VOTE(syncthreads_or, gw_simt_barrier_count(predicate) != 0)
VOTE(syncthreads_and, gw_simt_barrier_count(predicate == 0) == 0)
void gw_cuda_threadfence() { gw_simt_fence(GW_FENCE_DEVICE); }
void gw_cuda_threadfence_block() { gw_simt_fence(GW_FENCE_BLOCK); }
void gw_cuda_threadfence_system() { gw_simt_fence(GW_FENCE_SYSTEM); }
void gw_cuda_syncwarp() { gw_simt_warp_barrier(allLanes); }
void gw_cuda_syncwarp_mask(u4 mask) { gw_simt_warp_barrier(mask); }

// The type of modules/cooperative_groups.cuf.
struct ThreadGroup {
  i4 size, rank;
};
ThreadGroup gw_cuda_this_thread_block() {
  ThreadGroup block{1, 1};
  block.rank += gw_simt_thread_index(0);
  block.size *= gw_simt_block_size(0);
  block.rank += gw_simt_thread_index(1) * block.size;
  block.size *= gw_simt_block_size(1);
  block.rank += gw_simt_thread_index(2) * block.size;
  block.size *= gw_simt_block_size(2);
  return block;
}
void gw_cuda_sync_block(const ThreadGroup * /*block*/) { gw_simt_barrier(); }

NUMBERS(ATOMIC, add)
NUMBERS(ATOMIC, max)
NUMBERS(ATOMIC, min)
INTEGERS(ATOMIC, or)
INTEGERS(ATOMIC, and)
INTEGERS(ATOMIC, xor)
NUMBERS(REPLACING, )

u4 gw_cuda_atomic_inc(u4 *address, u4 limit) {
  return __scoped_atomic_fetch_uinc(address, limit, __ATOMIC_RELAXED, __MEMORY_SCOPE_SYSTEM);
}
u4 gw_cuda_atomic_dec(u4 *address, u4 limit) {
  return __scoped_atomic_fetch_udec(address, limit, __ATOMIC_RELAXED, __MEMORY_SCOPE_SYSTEM);
}

NUMBERS(SHUFFLE, shfl, GW_SHUFFLE_INDEX, 1)
NUMBERS(SHUFFLE, shfl_up, GW_SHUFFLE_UP, 0)
NUMBERS(SHUFFLE, shfl_down, GW_SHUFFLE_DOWN, 0)
NUMBERS(SHUFFLE, shfl_xor, GW_SHUFFLE_XOR, 0)

u4 gw_cuda_activemask() { return gw_simt_active_mask(); }
VOTE(ballot, gw_simt_ballot(gw_simt_active_mask(), predicate))
i4 gw_cuda_allthreads(i4 predicate) { return gw_cuda_ballot_i4(predicate == 0) == 0; }
i4 gw_cuda_anythread(i4 predicate) { return gw_cuda_ballot_i4(predicate) != 0; }
MASKED_VOTE(ballot_sync, gw_simt_ballot(mask, predicate))
MASKED_VOTE(all_sync, gw_simt_ballot(mask, predicate == 0) == 0)
MASKED_VOTE(any_sync, gw_simt_ballot(mask, predicate) != 0)

// Those that must not be served by the nearest cache are volatile.
NUMBERS(LOAD, ldca, )
NUMBERS(LOAD, ldcs, )
NUMBERS(LOAD, ldlu, )
NUMBERS(LOAD, ldcg, volatile)
NUMBERS(LOAD, ldcv, volatile)

i4 gw_cuda_popc_i4(u4 x) { return std::popcount(x); }
i4 gw_cuda_popc_i8(u8 x) { return std::popcount(x); }
i4 gw_cuda_clz_i4(u4 x) { return std::countl_zero(x); }
i4 gw_cuda_clz_i8(u8 x) { return std::countl_zero(x); }
i4 gw_cuda_ffs_i4(i4 x) { return __builtin_ffs(x); }
i4 gw_cuda_ffs_i8(i8 x) { return __builtin_ffsl(x); }
u4 gw_cuda_brev_i4(u4 x) { return __builtin_bitreverse32(x); }
u8 gw_cuda_brev_i8(u8 x) { return __builtin_bitreverse64(x); }
i4 gw_cuda_mul24(i4 x, i4 y) { return static_cast<i4>(i8{signed24(x)} * signed24(y)); }
u4 gw_cuda_umul24(u4 x, u4 y) { return (x & 0xffffffU) * (y & 0xffffffU); }
i4 gw_cuda_mulhi(i4 x, i4 y) { return static_cast<i4>(i8{x} * y >> 32); }
u4 gw_cuda_umulhi(u4 x, u4 y) { return static_cast<u4>(u8{x} * y >> 32U); }
i8 gw_cuda_mul64hi(i8 x, i8 y) { return static_cast<i8>(__int128_t{x} * y >> 64); }
u8 gw_cuda_umul64hi(u8 x, u8 y) { return static_cast<u8>(__uint128_t{x} * y >> 64U); }
i4 gw_cuda_float_as_int(r4 x) { return std::bit_cast<i4>(x); }
r4 gw_cuda_int_as_float(i4 x) { return std::bit_cast<r4>(x); }
i8 gw_cuda_double_as_longlong(r8 x) { return std::bit_cast<i8>(x); }
r8 gw_cuda_longlong_as_double(i8 x) { return std::bit_cast<r8>(x); }

// The quick forms are as accurate as the ordinary ones.
r4 gw_cuda_rsqrt_r4(r4 x) { return 1 / __builtin_sqrtf(x); }
r8 gw_cuda_rsqrt_r8(r8 x) { return 1 / __builtin_sqrt(x); }
r4 gw_cuda_saturatef(r4 x) { return __builtin_fminf(__builtin_fmaxf(x, 0), 1); }
r4 gw_cuda_fdividef(r4 x, r4 y) { return x / y; }
r4 gw_cuda_powf(r4 x, r4 y) { return __builtin_powf(x, y); }
r4 gw_cuda_sinf(r4 x) { return __builtin_sinf(x); }
r4 gw_cuda_cosf(r4 x) { return __builtin_cosf(x); }
r4 gw_cuda_tanf(r4 x) { return __builtin_tanf(x); }
r4 gw_cuda_expf(r4 x) { return __builtin_expf(x); }
r4 gw_cuda_logf(r4 x) { return __builtin_logf(x); }
r4 gw_cuda_log2f(r4 x) { return __builtin_log2f(x); }
r4 gw_cuda_log10f(r4 x) { return __builtin_log10f(x); }

} // extern "C"
