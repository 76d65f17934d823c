// The part of an object that a region touches.
#pragma once

#include "analysis/Facts.h"

namespace gangway {

/// Where one access goes. The counters leave out the first and last iterations that a guard such
/// as `if (i > 0)` does.
struct Reach {
  const Access *access;
  Polynomial offset;
  Extents extents;
};

struct Footprint {
  /// The host can bound each of these, and there is no other. Empty if it is unknown.
  std::vector<Reach> reaches;
  /// Its first and last bytes are certainly touched, if any loop around them runs.
  bool exact = false;
  /// The first reach is a store to whole rows, and the others touch only what that has stored.
  bool overwritten = false;
};

/// Never too narrow.
Footprint footprintOf(Facts &facts, const Object &object);

} // namespace gangway
