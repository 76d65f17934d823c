// Chooses how the loops of a kernel meet the hardware.
#pragma once

#include "plan/Plan.h"

namespace gangway {

/// For the GPU and the emulator. The code of a fallback is kept small.
Schedule scheduleForSimt(Facts &facts, const Variant &variant, const KernelPlan &kernel);

/// For the CPU, where a gang is one thread and takes a contiguous share of a gang loop.
Schedule scheduleForCpu(Facts &facts, const Variant &variant, const KernelPlan &kernel);

} // namespace gangway
