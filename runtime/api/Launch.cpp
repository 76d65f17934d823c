// The one call that launches a kernel, of a compute construct or of CUDA Fortran, on any target.
#include "runtime/core/Launch.h"

#include "runtime/api/CudaState.h"
#include "runtime/api/Execution.h"
#include "runtime/multicore/CpuLaunch.h"

#include <algorithm>
#include <cstring>

using namespace gangway::runtime;

namespace {

/// The request with every field that this runtime knows. A field that only a later runtime knows
/// must be zero, since it would have no effect here.
gw_launch_request complete(const gw_launch_request *given) {
  gw_launch_request request{};
  const auto size = static_cast<std::size_t>(given->size);
  const std::size_t known = std::min(size, sizeof request);
  std::memcpy(&request, given, known);
  const auto *bytes = reinterpret_cast<const char *>(given);
  if (std::any_of(bytes + known, bytes + size, std::identity()))
    fatal(request.kernel->site, "this kernel was compiled by a newer Gangway, and its launch needs "
                                "that version's runtime; run with its libgangway");
  return request;
}

} // namespace

void gw_launch(gw_construct *construct, const gw_launch_request *request) {
  const gw_launch_request whole = complete(request);
  if (!construct) {
    cuda::launchConfigured(*whole.kernel, whole.parameters);
  } else if (Context *context = contextOf(construct)) {
    const std::scoped_lock lock(context->mutex);
    launchShaped(operationOf(construct), whole);
  } else {
    launchOnCpu(static_cast<gw_target>(construct->target), whole);
  }
}
