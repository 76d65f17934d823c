// The last error, launches that were lost, and faults that a program is told of.
#include "runtime/api/CudaState.h"

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <unistd.h>

using namespace gangway::runtime;
using namespace gangway::runtime::cuda;

namespace {

thread_local Status lastError = Status::Success;
/// The emulator's faults are all of this kind, unless a card has told of another.
std::atomic<Status> fault = Status::IllegalAddress;

struct LostLaunch {
  std::mutex mutex;
  std::string message;
};

LostLaunch &lostLaunch() {
  static LostLaunch lost;
  return lost;
}

void reportLostLaunch() {
  if (lostLaunch().message.empty())
    return;
  std::fflush(nullptr);
  std::fputs(lostLaunch().message.c_str(), stderr);
  _exit(1);
}

Status surviving(Device &device, const std::function<Status(Device &)> &work) {
  if (hasSurvivedFault())
    return fault;
  survivesFaults = true;
  Status status = Status::Success;
  try {
    if (status = work(device); isKernelFault(status)) {
      fault = status;
      check(status, nullptr, "a kernel");
    }
  } catch (const SurvivedFault &) {
    status = fault;
  }
  survivesFaults = false;
  return status;
}

const char *nameOf(std::int32_t code) {
  switch (code) {
#define CUDA_ERROR(name, number)                                                                   \
  case number: return #name;
#include "modules/cuda_errors.inc"
#undef CUDA_ERROR
  default: return "unrecognized error code";
  }
}

} // namespace

std::int32_t cuda::answer(Status status) {
  if (failed(status) && status != Status::NotReady)
    lastError = status;
  return static_cast<std::int32_t>(status);
}

std::int32_t cuda::onDevice(const std::function<Status(Device &)> &work) {
  Device *device = nullptr;
  const Status status = currentDevice(device);
  return answer(failed(status) ? status : surviving(*device, work));
}

void cuda::reportAtExit(const std::string &message) {
  LostLaunch &lost = lostLaunch();
  static const int registered = std::atexit(reportLostLaunch);
  static_cast<void>(registered);
  const std::scoped_lock lock(lost.mutex);
  if (lost.message.empty())
    lost.message = message;
}

extern "C" {

void gw_cuda_ignore_status() {
  if (hasSurvivedFault())
    fatal(nullptr,
          "stopping, since the program does not read the status that told of this failure");
}

std::int32_t gw_cuda_peek_at_last_error() {
  if (cudaC.takeError)
    answer(cudaC.takeError());
  if (hasSurvivedFault())
    lastError = fault;
  if (failed(lastError)) {
    const std::scoped_lock lock(lostLaunch().mutex);
    lostLaunch().message.clear();
  }
  return static_cast<std::int32_t>(lastError);
}

std::int32_t gw_cuda_get_last_error() {
  const std::int32_t code = gw_cuda_peek_at_last_error();
  lastError = Status::Success;
  return code;
}

void gw_cuda_get_error_string_(char *result, std::int64_t length, std::int32_t code) {
  assignString(result, length, describe(static_cast<Status>(code)));
}

void gw_cuda_get_error_name_(char *result, std::int64_t length, std::int32_t code) {
  assignString(result, length, nameOf(code));
}

} // extern "C"
