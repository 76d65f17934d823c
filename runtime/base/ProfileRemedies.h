// The words of each kind of advice: its cause and its remedy, in the terms of the user's language.
// ProfileAdvice.h decides which are given, and sets their gains.
#pragma once

#include "runtime/base/ProfileAdvice.h"

#include <span>

namespace gangway::runtime {

/// Repeated copies that one change would end, the costliest first.
Advice describeCopies(std::span<const TransferFigures *const> copies);
Advice describeUpdates(std::span<const TransferFigures *const> copies);

/// `threads` are those of the kernel that have work.
Advice describeSerial(const Figures &figures, const KernelFigures &kernel, double threads);
Advice describeStrided(const KernelFigures &kernel);
Advice describeFallback(const KernelFigures &kernel);
/// `others` counts the kernels that have the same fault.
Advice describeDivisions(const KernelFigures &kernel, int others);
/// `kernel` is the worst of the kernels that have `launches` between them, or `waits`.
/// `isAlone` says that the host's loop around it launches no other.
Advice describeSmall(const Figures &figures, const KernelFigures &kernel, double launches,
                     bool isAlone);
Advice describeWaits(const Figures &figures, const KernelFigures &kernel, double waits);
Advice describeHost(const Figures &figures, const HostStretch &stretch, bool isRepeated);

} // namespace gangway::runtime
