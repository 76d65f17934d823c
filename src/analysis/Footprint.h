// The part of an object that a region touches.
#pragma once

#include "analysis/Dependence.h"

namespace gangway {

struct Footprint {
  /// The host can bound each of these, and there is no other. Empty if it is unknown.
  std::vector<const Access *> accesses;
  /// Its first and last bytes are certainly touched, if any loop around them runs.
  bool exact = false;
  /// Every byte of it is written, and none is read.
  bool overwritten = false;
};

/// Never too narrow.
Footprint footprintOf(Facts &facts, const Object &object);

} // namespace gangway
