// The sizes of each thread's stack and of the heap, which are the same on a card and the emulator.
#pragma once

#include "runtime/base/Device.h"

namespace gangway::runtime {

/// What a driver starts with.
inline constexpr std::size_t defaultStackBytes = 1 << 10;
inline constexpr std::size_t defaultHeapBytes = 8 << 20;

/// Sets a limit as the program asks. `raiseLimits` then leaves it alone.
Status chooseLimit(Device &device, Limit which, std::size_t bytes);

/// Gives the image's kernels the stack and the heap that they need. It never lowers either, and
/// keeps a heap that CUDA C has set.
void raiseLimits(Device &device, const gw_image &image);

/// The bytes of a stack that arrays of variable size may take, in a kernel that has a fixed frame.
std::int64_t stackRoom(std::size_t stackBytes, std::size_t frameBytes);

} // namespace gangway::runtime
