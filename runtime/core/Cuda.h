// What CUDA Fortran's runtime needs from the core, beyond the operations of Device.h.
//
// It shares each thread's current device, the memory and the loaded kernels with OpenACC. "CUDA
// devices" are the emulator's in a program built for it, and else the GPUs; never the CPU.
#pragma once

#include "runtime/base/Device.h"

namespace gangway::runtime::cuda {

Status deviceCount(int &count);
/// For queries: it neither starts the device nor makes it current.
Status deviceAt(int number, Device *&device);
Status setDevice(int number);
/// The calling thread's device, started if need be.
Status currentDevice(Device *&device);
/// The same, but it ends the program with the cause when there is none.
Device &requireDevice(const gw_site *site);
/// Ends the program, blaming `what` or an earlier kernel's fault, unless `status` is Success.
void check(Status status, const gw_site *site, const char *what);

/// Memory on the current device, from the pool. Zero bytes get an address too. `name` is for
/// messages; it may be null, and must outlive the memory.
Status allocate(Memory kind, std::size_t bytes, const char *name, void *&address);
/// Waits for the device first. Null is accepted; what `allocate` did not return is InvalidValue.
Status release(void *address);
/// Managed for managed data even when pinned memory backs it. Host if there is no device.
Memory kindOf(const void *address);
/// The number of the device that the memory was allocated on.
int ownerOf(const void *address);
/// Before a synchronous copy, waits for the other devices whose memory it reads or writes. If it
/// `hasPeer`, the copy must be waited for too, since their later work does not follow it.
Status awaitOwners(const void *to, const void *from, bool &hasPeer);
/// An assignment has been left in the null stream. OpenACC's queues are to follow it.
void markAssignment();
/// Free memory, which includes what the pool held.
Status memoryInfo(std::size_t &free, std::size_t &total);

/// Device::copy on the current device, traced under NOTIFY.
Status copy(void *to, const void *from, std::size_t bytes, Stream stream, const gw_site *site,
            const char *name);

/// Queues a kernel, with the globals that it reaches. A bad grid is InvalidConfiguration.
Status launch(gw_kernel &kernel, const Grid &grid, const void *parameters, Stream stream,
              const gw_site *site);
/// The current device's handle for `kernel`.
Status functionOf(gw_kernel &kernel, Function &function);

/// A gw_construct::async that puts a construct in `stream`, which may be null, with no wait.
std::int64_t asyncOf(Stream stream);
/// Use this for a stream that `launch` or `asyncOf` may have seen, and not Device::destroyStream.
Status destroyStream(Stream stream);

/// The current device's copy of a byte of a Resident global, or of any present data; else null.
void *deviceAddress(const void *host);

/// Waits for the current device, then frees all its memory and unmaps all data.
Status reset();

} // namespace gangway::runtime::cuda
