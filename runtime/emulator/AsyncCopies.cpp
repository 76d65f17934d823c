#include "runtime/emulator/AsyncCopies.h"

#include "abi/gangway_emulator.h"
#include "runtime/emulator/Block.h"

#include <cstring>

namespace gangway::runtime::emulator {
namespace {

/// The checker matches accesses by their first byte, so it is told of each word.
void store(const gw_site *site, char *to, const char *data, std::int32_t bytes) {
  const std::int32_t step = running.checker ? 4 : bytes;
  for (std::int32_t at = 0; at < bytes; at += step)
    std::memcpy(gw_emu_write(site, to + at, step), data + at, step);
}

} // namespace

void AsyncCopies::start(const gw_site *site, std::int32_t bytes, void *to, void *from) {
  if ((std::bit_cast<std::uintptr_t>(to) | std::bit_cast<std::uintptr_t>(from)) % bytes != 0)
    fault(site, format("copies %d bytes from %p to %p, which are not both aligned for that", bytes,
                       from, to));
  Copy copy{site, static_cast<char *>(to), bytes, groups, {}};
  copy.data.fill(-1); // A NaN of any size.
  store(site, copy.to, copy.data.data(), bytes);
  std::memcpy(copy.data.data(), gw_emu_read(site, from, bytes), bytes);
  pending.push_back(copy);
}

void AsyncCopies::wait(std::int32_t pendingGroups) {
  auto copy = pending.begin();
  for (; copy != pending.end() && copy->group < groups - pendingGroups; ++copy)
    store(copy->site, copy->to, copy->data.data(), copy->bytes);
  pending.erase(pending.begin(), copy);
}

void AsyncCopies::checkNonePending() const {
  if (!pending.empty())
    fault(pending.front().site, "ends without waiting for this copy to shared memory");
}

} // namespace gangway::runtime::emulator
