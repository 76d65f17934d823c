// How the data of each variable in no clause gets to the device.
#pragma once

#include "analysis/Footprint.h"

namespace gangway {

struct ImplicitData {
  enum class Action : std::uint8_t {
    Copy,
    CopyIn,
    CopyOut,
    Create,
    Present,
    NoCreate,
    LookUp,          ///< Its extent is unknown, or it is mapped by an enclosing construct.
    LookUpIfPresent, ///< Its address is used, but nothing there.
    OnDevice,
  };
  enum class Extent : std::uint8_t { None, Whole, Footprint };
  const Capture *capture;
  Action action;
  Extent extent = Extent::None;
  Footprint footprint{};
};

/// One entry for each capture whose address a kernel needs, and that the construct's own clauses do
/// not place. Under default(none) each one that is in no visible clause is an error.
std::vector<ImplicitData> planData(Facts &facts, Directive::Default byDefault,
                                   Diagnostics &diagnostics);

} // namespace gangway
