// Launches kernels on a GPU or the emulator. The caller holds the context's lock.
#pragma once

#include "runtime/core/Context.h"

namespace gangway::runtime {

/// Launches the kernel of a compute construct, choosing its grid and filling in its header.
/// See gw_launch_tuned for `rounds` and `backward`.
void launchShaped(const Operation &construct, gw_kernel &kernel, const gw_shape &shape,
                  void *parameters, int rounds, std::int32_t *backward);

/// Launches a kernel as given. A grid beyond the limits is InvalidConfiguration.
Status launchGrid(const Operation &operation, const Modules::Kernel &kernel, const Grid &grid,
                  const void *parameters);

} // namespace gangway::runtime
