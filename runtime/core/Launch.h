// Launches kernels on a GPU or the emulator. The caller holds the context's lock.
#pragma once

#include "runtime/core/Context.h"

namespace gangway::runtime {

/// Launches the kernel of a compute construct, choosing its grid and filling in its header.
void launchShaped(const Operation &construct, const gw_launch_request &request);

/// Launches a kernel as given. A grid beyond the limits is InvalidConfiguration.
Status launchGrid(const Operation &operation, const Modules::Kernel &kernel, const Grid &grid,
                  const void *parameters);

} // namespace gangway::runtime
