// Finds races in loops that the user has declared independent.
#pragma once

#include "analysis/Facts.h"

namespace gangway {

struct Race {
  const Access *write, *read;
};

/// Two accesses that meet in the first few iterations of `loop`, whatever the data.
std::optional<Race> findRace(Facts &facts, const CountedLoop &loop);

} // namespace gangway
