// Finds races between the threads of one kernel, and reads of memory that was never written.
//
// Accesses are matched by their first byte. Two are ordered if one thread made both, if a barrier
// or an operation of their warp lies between them, or if the earlier block made a fence and the
// later one an atomic or volatile access. A store that leaves memory as it was races with nothing.
#pragma once

#include "runtime/base/Device.h"
#include "runtime/emulator/Card.h"

#include <array>
#include <optional>
#include <unordered_map>

namespace gangway::runtime::emulator {

class Checker {
public:
  void startBlock();
  void onBarrier() { ++barriers; }
  void onWarpOperation(std::size_t warp) { ++warpOperations[warp]; }
  void onFence() { fenced.back() = true; }
  void onAtomic() { hasPolled = true; }

  /// The running thread is about to access `bytes`, which the host can reach, of the variable
  /// `name`.
  void onAccess(const gw_site *site, Span bytes, bool isWrite, const char *name);
  /// Judges the last store, now that it has been made.
  void settle();

private:
  struct Access {
    const gw_site *site = nullptr; ///< Null for none.
    std::uint32_t block = 0;       ///< In the order of running.
    std::uint32_t thread = 0;
    std::uint32_t barriers = 0;
    std::uint32_t warpOperations = 0;
  };
  struct Cell {
    Access write;
    Access read;
  };
  /// A store that is a race if it turns out to change `bytes`.
  struct Suspect {
    const gw_site *site;
    Span bytes;
    std::string before;
    const char *name;
    Access other;
    const char *otherVerb;
  };

  [[nodiscard]] bool conflicts(const Access &earlier, const Access &now) const;
  [[noreturn]] void report(const gw_site *site, const char *verb, const char *name,
                           const Access &other, const char *otherVerb) const;

  std::unordered_map<const char *, Cell> globalCells;
  std::unordered_map<const char *, Cell> sharedCells;
  std::optional<Suspect> suspect;
  std::vector<bool> fenced;
  std::vector<std::array<std::int32_t, 3>> blocks;
  bool hasPolled = false;
  std::uint32_t barriers = 0;
  std::array<std::uint32_t, card::maxBlockThreads / card::warpSize> warpOperations{};
};

/// The name that `onAccess` takes for a block's own memory.
inline constexpr const char *sharedMemoryName = "shared memory";

} // namespace gangway::runtime::emulator
