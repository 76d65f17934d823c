// The ends of a structured region whose data is all present already, and stays so. Only counts
// change then, and a program of short kernels does little else on the host.
#pragma once

#include "runtime/core/Context.h"

#include <span>

namespace gangway::runtime {

/// As mapData and unmapData. They return false, with the table unchanged, if there is more to do.
bool mapIfPresent(const Operation &operation, std::span<gw_data> records);
bool unmapIfKept(const Operation &operation, std::span<gw_data> records);

} // namespace gangway::runtime
