// One GPU or emulated GPU, behind the operations that they have in common.
//
// Every function may be called from any thread, and returns CUDA's code for a failure. What is
// built on these operations (the choice of device, memory, launches) is in runtime/core.
#pragma once

#include "abi/gangway_image.h"
#include "runtime/base/Properties.h"
#include "runtime/base/Span.h"
#include "runtime/base/Status.h"

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace gangway::runtime {

/// On a GPU these are the driver's own handles. The null stream is CUDA's legacy default stream:
/// it waits for all blocking streams, and they for it.
using Stream = void *;
using Event = void *;
using Module = void *;
using Function = void *;

enum class Memory : std::uint8_t {
  Host, ///< Ordinary, pageable memory.
  Device,
  Pinned, ///< Page-locked host memory, which kernels reach at the same address.
  Managed,
};

/// Numbers of CUfunction_attribute.
enum class FunctionAttribute : int { // NOLINT(performance-enum-size): the driver takes it.
  MaxThreads = 0,
  SharedBytes = 1,
  ConstantBytes = 2,
  LocalBytes = 3,
  Registers = 4,
  MaxDynamicSharedBytes = 8,
  Carveout = 9,
};

/// The flag of an event that keeps no time.
inline constexpr unsigned untimedEvent = 2;

/// Numbers of CUlimit.
enum class Limit : int { // NOLINT(performance-enum-size): the driver takes it.
  StackBytes = 0,
  PrintBytes = 1,
  HeapBytes = 2,
};

/// What checks fill new memory with: a NaN in single and in double precision, and far out of range
/// as a subscript.
inline constexpr std::uint32_t unwrittenWord = 0xfff7a5c3;

/// Host data that has just been given a copy on a device.
struct MappedData {
  Span host;
  char *device;     ///< Of host.begin.
  const char *base; ///< That of the clause; it may lie outside `host`.
  const char *name;
  const gw_site *site;
};

struct Grid {
  Extent blocks{1, 1, 1};
  Extent threads{1, 1, 1};
  std::int64_t sharedBytes = 0; ///< Dynamic shared memory.

  bool operator==(const Grid &) const = default;
};

constexpr std::int64_t volumeOf(const Extent &extent) { return extent[0] * extent[1] * extent[2]; }

/// `rows` runs of `width` bytes, a pitch apart.
struct Rows {
  std::size_t width;
  std::size_t rows;
  std::size_t toPitch;
  std::size_t fromPitch;
};

class Device {
public:
  Device(gw_target target, int number) : target(target), number(number) {}
  Device(const Device &) = delete;
  Device &operator=(const Device &) = delete;
  virtual ~Device() = default;

  const gw_target target;
  const int number;

  [[nodiscard]] virtual const Properties &properties() const = 0;
  /// How many multiprocessors compiled code is to choose its schedules for.
  [[nodiscard]] virtual int plannedMultiprocessors() const { return properties().multiprocessors; }
  virtual Status attribute(Attribute which, int &value) = 0;
  virtual Status freeMemory(std::size_t &bytes) = 0;
  virtual Status limit(Limit which, std::size_t &value) = 0;
  virtual Status setLimit(Limit which, std::size_t value) = 0;
  /// A bit for each Limit that the program has set through Gangway. See Limits.h.
  std::atomic<unsigned> chosenLimits = 0;

  /// Makes it the calling thread's device for CUDA C and NVIDIA's libraries. The other functions
  /// leave the thread on the device that it has, if it has one.
  virtual Status makeCurrent() { return Status::Success; }
  /// Whether CUDA C has reset it since Gangway started to use it, which destroys all that it held.
  virtual bool wasReset() { return false; }
  /// After that, drops the handles that it has kept, so that it can be started again.
  virtual void forgetHandles() {}

  /// Unpooled memory, aligned to `deviceAlignment`. Programs get theirs from Context::allocate.
  virtual Status allocate(Memory kind, std::size_t bytes, void *&address) = 0;
  virtual Status release(Memory kind, void *address) = 0;
  /// The kind of memory at `address`, even if another library allocated it.
  virtual Memory kindOf(const void *address) = 0;
  /// Whether `address`, which is of the kind Device, has ever been allocated.
  virtual bool wasAllocated(const void * /*address*/) { return true; }
  /// The number of the device that memory which another library allocated belongs to.
  virtual int ownerOf(const void * /*address*/) { return number; }
  /// Makes the program's own memory Pinned, and ends that.
  virtual Status pin(void *address, std::size_t bytes) = 0;
  virtual Status unpin(void *address) = 0;
  /// Hints about the driver's managed memory. `place` is a device's number, or -1 for the host;
  /// `advice` is a CUmem_advise.
  virtual Status prefetch(const void *address, std::size_t bytes, int place, Stream stream) = 0;
  virtual Status advise(const void *address, std::size_t bytes, int advice, int place) = 0;
  /// Whether this device's kernels can be, and are, let into the memory of another of its kind.
  virtual Status canReach(Device &peer, int &can) = 0;
  virtual Status setReach(Device &peer, bool reaches) = 0;
  /// Tells a device that checks accesses that, of the device memory `block`, only `bytes` at
  /// `begin` are in use from now on, for the variable `name`. A null `begin` ends that use.
  virtual void describeUse(void * /*block*/, void * /*begin*/, std::size_t /*bytes*/,
                           const char * /*name*/) {}
  /// The same for a use that goes on, with its data, and with other bounds.
  virtual void describeExtent(void * /*block*/, void * /*begin*/, std::size_t /*bytes*/) {}
  /// Tells such a device to look for stale reads of a new mapping's two copies.
  virtual void describeCopy(const MappedData & /*data*/) {}

  /// Copies and fills are queued, and take memory of any kind on either side. A pageable source
  /// may be reused once the call returns; a destination is valid once the stream is waited for.
  virtual Status copy(void *to, const void *from, std::size_t bytes, Stream stream) = 0;
  virtual Status copyRows(void *to, const void *from, const Rows &rows, Stream stream) = 0;
  /// From device memory to the host. Where `copy` to pageable memory makes the host wait, as in
  /// CUDA, this need not.
  virtual Status downloadLater(void *to, const void *from, std::size_t bytes, Stream stream) = 0;
  /// Stores `count` copies of a pattern, of any size, in memory that the device reaches.
  virtual Status fill(void *to, const void *pattern, std::size_t patternBytes, std::size_t count,
                      Stream stream) = 0;

  virtual Status createStream(bool blocking, Stream &stream) = 0;
  virtual Status destroyStream(Stream stream) = 0;
  virtual Status wait(Stream stream) = 0;
  /// NotReady while the stream has work.
  virtual Status query(Stream stream) = 0;
  /// Waits for every stream.
  virtual Status synchronize() = 0;
  /// Queues a store of `value` to Pinned memory. It is not made if earlier work faults.
  virtual Status signal(Stream stream, std::uint64_t *cell, std::uint64_t value) = 0;
  /// Waits for that store, which is quicker than `wait` but shows nothing that kernels printed.
  virtual Status waitForSignal(Stream stream, std::uint64_t * /*cell*/, std::uint64_t /*value*/) {
    return wait(stream);
  }
  /// The same for a kernel's store to Pinned memory that holds `old`. Later work may not have
  /// ended.
  virtual Status waitForChange(Stream stream, std::uint64_t * /*cell*/, std::uint64_t /*old*/) {
    return wait(stream);
  }

  /// `flags` are CUDA's: 1 for a blocking wait, 2 for no timing.
  virtual Status createEvent(unsigned flags, Event &event) = 0;
  virtual Status destroyEvent(Event event) = 0;
  virtual Status record(Event event, Stream stream) = 0;
  virtual Status waitForEvent(Event event) = 0;
  virtual Status queryEvent(Event event) = 0;
  /// Makes later work in `stream` wait for the event's last record.
  virtual Status orderAfter(Stream stream, Event event) = 0;
  virtual Status elapsed(Event start, Event end, float &milliseconds) = 0;

  /// Loads a part of an image. `slots` becomes the device address of its table of slots, or null if
  /// it has none.
  virtual Status load(const gw_image &image, std::int64_t part, Module &module, void *&slots) = 0;
  virtual Status find(Module module, const gw_image_kernel &kernel, Function &function) = 0;
  virtual Status functionAttribute(Function function, FunctionAttribute which, int &value) = 0;
  virtual Status setFunctionAttribute(Function function, FunctionAttribute which, int value) = 0;
  /// How many such blocks one multiprocessor runs at once.
  virtual Status occupancy(Function function, int threads, std::size_t sharedBytes,
                           int &blocks) = 0;
  /// The grid is within the device's limits. `parameters` are copied before the call returns.
  virtual Status launch(Function function, const gw_image_kernel &kernel, const Grid &grid,
                        const void *parameters, Stream stream) = 0;
  /// The same, but it may be queued only by the next call that queues other work, waits or frees.
  virtual Status launchByNextCall(Function function, const gw_image_kernel &kernel,
                                  const Grid &grid, const void *parameters, Stream stream,
                                  bool /*isAsynchronous*/) {
    return launch(function, kernel, grid, parameters, stream);
  }
  /// Queues those now.
  virtual Status startLaunches() { return Status::Success; }
};

/// The GPUs or the emulator's devices.
struct DeviceList {
  std::vector<Device *> devices;
  Status status = Status::Success; ///< Why there are none.
  std::string problem;             ///< The same in words, with what was found.
  bool hasCard = false;            ///< There is a card, even if it cannot be used.
};

/// True during the last wait, at exit, when the variables that queued copies would store to may be
/// gone.
inline std::atomic<bool> isLastWait = false;

} // namespace gangway::runtime
