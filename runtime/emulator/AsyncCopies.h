// A thread's asynchronous copies. Each spoils its destination as it starts, and arrives only when
// the thread waits for it, so that a missing wait or barrier gives a wrong value.
#pragma once

#include "abi/gangway_abi.h"

#include <array>
#include <cstdint>
#include <vector>

namespace gangway::runtime::emulator {

class AsyncCopies {
public:
  void start(const gw_site *site, std::int32_t bytes, void *to, void *from);
  void commit() { ++groups; }
  void wait(std::int32_t pendingGroups);
  /// As the thread ends.
  void checkNonePending() const;

private:
  struct Copy {
    const gw_site *site;
    char *to;
    std::int32_t bytes;
    std::int64_t group;
    std::array<char, 16> data;
  };
  std::vector<Copy> pending; ///< The oldest first.
  std::int64_t groups = 0;
};

} // namespace gangway::runtime::emulator
