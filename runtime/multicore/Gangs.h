// The policy that turns what a kernel asks for into gangs on the CPU.
#pragma once

#include "abi/gangway_abi.h"

#include <array>
#include <cstdint>

namespace gangway::runtime {

/// The number of gangs on each axis. The outer axes get the cores first. If `rounds` is positive,
/// a core gets several gangs where each still has that many shares of the work.
std::array<std::int64_t, 3> cpuGangs(const gw_shape &shape, int cores, std::int64_t rounds = 0);

} // namespace gangway::runtime
