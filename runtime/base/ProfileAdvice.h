// Chooses what to change in a program, from the figures of its run and from nothing else.
#pragma once

#include "runtime/base/ProfileFigures.h"

namespace gangway::runtime {

struct Advice {
  enum class Kind : std::uint8_t {
    Copies,
    Updates,
    Serial,
    Strided,
    Fallback,
    Divisions,
    Small,
    Waits,
    Host,
    SetUp
  };
  Kind kind = Kind::Copies;
  Place place;
  /// About how much time it would save. On the emulator it is a weight, which only gives the order.
  double gain = 0;
  std::string title{}, cause{}, remedy{};
  std::vector<std::string> directive{}; ///< Lines to paste into the program.
};

/// Only what would save a real share of the run, the worst first. Set-up on the host comes last,
/// since it counts for less in a longer run.
std::vector<Advice> adviceOn(const Figures &figures);

} // namespace gangway::runtime
