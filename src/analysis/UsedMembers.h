// Which members a region uses of a structure, or of the structures in an array.
#pragma once

#include "analysis/Memory.h"

namespace gangway {

/// Offsets in one structure. A part of it serves the region only if it starts before `firstEnd` and
/// ends after `lastStart`.
struct UsedMembers {
  std::uint64_t firstEnd = 0, lastStart = 0;
};

/// The size of the structures that the code takes `object` to hold, or 0.
std::uint64_t structureBytesOf(const Object &object);

/// Each structure of `object` has `bytes`.
UsedMembers usedMembersOf(const Memory &memory, const Object &object, std::uint64_t bytes);

} // namespace gangway
