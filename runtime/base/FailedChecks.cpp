#include "runtime/base/FailedChecks.h"

#include "abi/gangway_checks.h"

#include <mutex>

gw_failed_check *gw_first_failed_check = nullptr;

namespace gangway::runtime {

Status prepareForFailedChecks(Device &device, const gw_image_global &global) {
  if (global.host != static_cast<void *>(&gw_first_failed_check))
    return Status::Success;
  // It serves every device, and is outside the pool, so it outlives a shutdown.
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  if (gw_first_failed_check)
    return Status::Success;
  void *memory = nullptr;
  const Status status = device.allocate(Memory::Pinned, sizeof(gw_failed_check), memory);
  if (!failed(status))
    gw_first_failed_check = new (memory) gw_failed_check{};
  return status;
}

void reportFailedCheck(Status status) {
  if (!gw_first_failed_check || gw_first_failed_check->state != GW_CHECK_WRITTEN)
    return;
  const gw_failed_check &check = *gw_first_failed_check;
  const gw_site site{static_cast<const char *>(check.file), "", check.line};
  fatal(acc_error_execution, &site,
        format(static_cast<const char *>(check.format), check.numbers[0], check.numbers[1],
               check.numbers[2]),
        note(&site, format("in thread (%d,%d,%d) of block (%d,%d,%d), counting from 0",
                           check.thread[0], check.thread[1], check.thread[2], check.block[0],
                           check.block[1], check.block[2])),
        status);
}

} // namespace gangway::runtime
