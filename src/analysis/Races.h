// Proves races among iterations that the user has declared independent, and among gangs.
//
// A few iterations of each loop are executed symbolically, in serial order. Two of their accesses
// race if they have the same address whatever the inputs, and if one happens whenever the other
// does. Atomics, stores of one value and addresses or conditions that depend on data prove nothing.
#pragma once

#include "analysis/Facts.h"

namespace gangway {

struct Race {
  /// The loop whose iterations race. Null where the gangs of a `parallel` construct do, from one
  /// loop or statement to another.
  const CountedLoop *loop;
  const Access *write, *other;
};

/// Returns at most one for each loop and array, and notes them in `facts`.
std::vector<Race> findRaces(Facts &facts);

} // namespace gangway
