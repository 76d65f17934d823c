// How a kernel tells the host of a failed check. See abi/gangway_checks.h.
#include "abi/gangway_checks.h"
#include "abi/gangway_simt.h"

namespace {

void copyText(char *to, const char *from) {
  for (int i = 0; i < GW_CHECK_TEXT_BYTES - 1 && from[i]; ++i)
    to[i] = from[i];
}

} // namespace

[[gnu::noinline]] void gw_check_failed(const char *file, int64_t line, const char *format,
                                       int64_t first, int64_t second, int64_t third) {
  gw_failed_check &check = *gw_first_failed_check;
  volatile int32_t &state = check.state;
  if (int32_t none = GW_CHECK_NONE; __atomic_compare_exchange_n(
          &check.state, &none, GW_CHECK_CLAIMED, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    check.thread[0] = gw_simt_thread_index(0);
    check.thread[1] = gw_simt_thread_index(1);
    check.thread[2] = gw_simt_thread_index(2);
    check.block[0] = gw_simt_block_index(0);
    check.block[1] = gw_simt_block_index(1);
    check.block[2] = gw_simt_block_index(2);
    check.line = line;
    check.numbers[0] = first;
    check.numbers[1] = second;
    check.numbers[2] = third;
    copyText(static_cast<char *>(check.file), file);
    copyText(static_cast<char *>(check.format), format);
    gw_simt_fence(GW_FENCE_SYSTEM);
    state = GW_CHECK_WRITTEN;
    gw_simt_fence(GW_FENCE_SYSTEM);
  }
  // A trap would stop the writer too. The wait is bounded, since an old card may not run the writer
  // while a thread of its warp waits.
  constexpr int mostPolls = 100000;
  for (int poll = 0; poll < mostPolls && state != GW_CHECK_WRITTEN;)
    ++poll;
  // This always holds. If the call were known never to return, the rest of the warp would run on
  // beside it.
  if (state != GW_CHECK_NONE)
    __builtin_trap();
}
