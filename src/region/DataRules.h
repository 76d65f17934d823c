// Decides how the data of each variable of a compute construct gets to the device, by its clauses
// or else by the standard's implicit rules. The host's code and -Minfo both follow these decisions.
#pragma once

#include "analysis/Footprint.h"

namespace gangway {

struct DataDecision {
  enum class Extent : std::uint8_t {
    None,      ///< It is only looked up.
    Named,     ///< A clause gives it, so `record` is complete.
    Whole,     ///< All that the variable's declaration or descriptor has.
    Footprint, ///< What the region touches.
  };
  const Capture *capture; ///< Null for a clause's item that is no capture, such as a member.
  DataRecord record;
  Extent extent = Extent::None;
  Footprint footprint{};
  bool isEnclosed = false; ///< A data construct around this one names it.
  /// The data may be a table of pointers, as for `double **`, whose rows go with it.
  bool mayHaveRows = false;
  /// The data holds structures, of which the device may have only some members.
  bool mayLackMembers = false;
  bool canNameMembers = false; ///< A `present` clause for those members would serve.
};

/// The construct's data clauses, and then each other capture whose address a kernel needs. Under
/// default(none), a variable that is in no visible clause is an error.
std::vector<DataDecision> decideData(Facts &facts, Diagnostics &diagnostics);

} // namespace gangway
