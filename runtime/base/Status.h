// The outcome of a device operation, and the way a failure ends the program.
#pragma once

#include "abi/gangway_abi.h"
#include "include/acc_callback.h"

#include <string>

namespace gangway::runtime {

/// CUDA's own numbers, which its driver and its runtime share. Any other of them may occur too.
enum class Status : int { // NOLINT(performance-enum-size): the driver's calls return it.
  Success = 0,
  InvalidValue = 1,
  OutOfMemory = 2,
  NotInitialized = 3,
  Deinitialized = 4,
  InvalidConfiguration = 9,
  StubLibrary = 34,
  InsufficientDriver = 35,
  InvalidDeviceFunction = 98,
  NoDevice = 100,
  InvalidDevice = 101,
  NoBinaryForGpu = 209,
  InvalidHandle = 400,
  NotFound = 500,
  NotReady = 600,
  IllegalAddress = 700,
  LaunchOutOfResources = 701,
  PeerAccessAlreadyEnabled = 704,
  PeerAccessNotEnabled = 705,
  Assert = 710,
  HostMemoryAlreadyRegistered = 712,
  HostMemoryNotRegistered = 713,
  LaunchFailed = 719,
  CooperativeLaunchTooLarge = 720,
  NotSupported = 801,
  InvalidClusterSize = 912,
};

[[nodiscard]] constexpr bool failed(Status status) { return status != Status::Success; }

/// Whether `status` is a kernel's fault, which any later call may be the one to return.
bool isKernelFault(Status status);

/// What `status` means, as a phrase.
const char *describe(Status status);

/// The text that printf would print.
[[gnu::format(printf, 1, 2)]] std::string format(const char *pattern, ...);

/// Prints "file:line: error: `text`", flushes the program's output, and exits with status 1.
/// `site` may be null. The text gives the cause, then the remedy; `notes` are whole lines.
/// Tools hear of it first, with `code` and the device's `status`.
[[noreturn]] void fatal(acc_error_t code, const gw_site *site, const std::string &text,
                        const std::string &notes = {}, Status status = Status::Success);
[[noreturn]] inline void fatal(const gw_site *site, const std::string &text,
                               const std::string &notes = {}) {
  fatal(acc_error_other, site, text, notes);
}
/// Whether `fatal` has been called, and exit handlers are running.
bool isEnding();

/// While a thread has this set, `fatal` prints its message and then throws a SurvivedFault. It is
/// for the routines of CUDA Fortran that return a kernel's fault to the program.
extern thread_local bool survivesFaults;
struct SurvivedFault {};
/// Whether that has happened, after which no device can be used.
bool hasSurvivedFault();

void warn(const gw_site *site, const std::string &text, const std::string &notes = {});
/// A line for the `notes` of `fatal`.
std::string note(const gw_site *site, const std::string &text);

} // namespace gangway::runtime
