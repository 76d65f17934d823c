#include "runtime/emulator/Emulator.h"

#include "runtime/base/Limits.h"
#include "runtime/base/Settings.h"
#include "runtime/emulator/Block.h"
#include "runtime/emulator/Card.h"
#include "runtime/emulator/Streams.h"

#include <algorithm>
#include <cstring>
#include <set>
#include <span>
#include <unistd.h>

namespace gangway::runtime {
namespace emulator {

Machine &machine() {
  static Machine &shared = *[] {
    auto *created = new Machine;
    explainHostFaults();
    Machine::exists = true;
    return created;
  }();
  return shared;
}

namespace {

struct LoadedImage {
  const gw_image *image;
  char *slots; ///< In device memory, so that each device has its own.
};

struct LoadedKernel {
  LoadedImage module;
  int maxThreads;
  int staticShared;
  int mostDynamicShared;
};

/// Where the host finds `bytes` at `address`; null if they overrun their device memory.
char *reachable(const void *address, std::size_t bytes) {
  auto *begin = static_cast<char *>(const_cast<void *>(address));
  const Arena &arena = machine().arena;
  if (!arena.holds(address))
    return begin;
  return arena.useAt(address).bytes.contains({begin, begin + bytes}) ? arena.storageOf(begin)
                                                                     : nullptr;
}

void transfer(char *to, char *from, std::size_t bytes) {
  std::memmove(to, from, bytes);
  for (char *side : {to, from})
    machine().copies.onTransfer({side, side + bytes});
}

void forgetCopyIn(const void *block) {
  const Arena &arena = machine().arena;
  if (char *used = arena.holds(block) ? arena.useAt(block).bytes.begin : nullptr)
    machine().copies.remove(arena.storageOf(used));
}

class EmulatedDevice final : public Device {
public:
  EmulatedDevice(int number, std::size_t memoryBytes)
      : Device(GW_TARGET_EMU, number), facts(card::properties(memoryBytes)) {}

  [[nodiscard]] const Properties &properties() const override { return facts; }
  [[nodiscard]] int plannedMultiprocessors() const override {
    return settings().emulatedMultiprocessors;
  }
  Status attribute(Attribute which, int &value) override {
    value = card::attribute(which);
    return Status::Success;
  }
  Status freeMemory(std::size_t &bytes) override {
    return locked([&] { bytes = facts.memoryBytes - usedBytes; });
  }
  Status limit(Limit which, std::size_t &value) override {
    return locked([&] { value = limits[which]; });
  }
  Status setLimit(Limit which, std::size_t value) override {
    if (which == Limit::StackBytes && value > card::maxStackBytes)
      return Status::InvalidValue;
    return locked([&] { limits[which] = value; });
  }

  Status allocate(Memory kind, std::size_t bytes, void *&address) override;
  Status release(Memory kind, void *address) override;
  Memory kindOf(const void *address) override;
  bool wasAllocated(const void *address) override {
    const std::scoped_lock lock(machine().mutex);
    return machine().arena.wasAllocated(address);
  }
  Status pin(void *address, std::size_t bytes) override {
    return locked([&] {
      auto *begin = static_cast<char *>(address);
      if (kindOf(begin) != Memory::Host)
        return Status::HostMemoryAlreadyRegistered;
      machine().hostBlocks[begin] = {{begin, begin + bytes}, Memory::Pinned};
      return Status::Success;
    });
  }
  Status unpin(void *address) override {
    return locked([&] {
      streams.finishAll();
      return machine().hostBlocks.erase(static_cast<char *>(address))
                 ? Status::Success
                 : Status::HostMemoryNotRegistered;
    });
  }
  Status prefetch(const void * /*address*/, std::size_t /*bytes*/, int /*place*/,
                  Stream /*stream*/) override {
    return Status::Success;
  }
  Status advise(const void * /*address*/, std::size_t /*bytes*/, int /*advice*/,
                int /*place*/) override {
    return Status::Success;
  }
  Status canReach(Device &peer, int &can) override {
    can = &peer != this;
    return Status::Success;
  }
  Status setReach(Device &peer, bool reaches) override {
    return locked([&] {
      if (reaches)
        return peers.insert(&peer).second ? Status::Success : Status::PeerAccessAlreadyEnabled;
      return peers.erase(&peer) ? Status::Success : Status::PeerAccessNotEnabled;
    });
  }
  void describeUse(void *block, void *begin, std::size_t bytes, const char *name) override;
  void describeExtent(void *block, void *begin, std::size_t bytes) override {
    locked([&] {
      streams.finishAll();
      forgetCopyIn(block);
      auto *first = static_cast<char *>(begin);
      machine().arena.describeExtent(static_cast<char *>(block), {first, first + bytes});
    });
  }
  void describeCopy(const MappedData &data) override {
    locked([&] { machine().copies.add(number, data, machine().arena.storageOf(data.device)); });
  }

  Status copy(void *to, const void *from, std::size_t bytes, Stream stream) override {
    return copyRows(to, from, {bytes, 1, bytes, bytes}, stream);
  }
  Status copyRows(void *to, const void *from, const Rows &rows, Stream stream) override;
  Status downloadLater(void *to, const void *from, std::size_t bytes, Stream stream) override {
    return locked([&] {
      char *source = reachable(from, bytes);
      const auto deliver = [=] {
        if (!isLastWait)
          transfer(static_cast<char *>(to), source, bytes);
      };
      return source ? streams.add(stream, deliver) : Status::InvalidValue;
    });
  }
  Status fill(void *to, const void *pattern, std::size_t patternBytes, std::size_t count,
              Stream stream) override;

  Status createStream(bool blocking, Stream &stream) override {
    return locked([&] { stream = streams.create(blocking); });
  }
  Status destroyStream(Stream stream) override {
    return locked([&] { return streams.ownerOf(stream).destroy(stream); });
  }
  Status wait(Stream stream) override {
    return locked([&] { return streams.ownerOf(stream).finish(stream); });
  }
  /// Nothing runs unless it is asked for, so a test is a wait.
  Status query(Stream stream) override { return wait(stream); }
  Status synchronize() override {
    return locked([&] { streams.finishAll(); });
  }
  Status signal(Stream stream, std::uint64_t *cell, std::uint64_t value) override {
    return locked(
        [&] { return streams.add(stream, [=] { std::atomic_ref(*cell).store(value); }); });
  }

  Status createEvent(unsigned flags, Event &event) override {
    return locked([&] { event = streams.createEvent((flags & untimedEvent) == 0); });
  }
  Status destroyEvent(Event event) override {
    return locked([&] { return Streams::destroyEvent(event); });
  }
  Status record(Event event, Stream stream) override {
    return locked([&] { return streams.ownerOf(stream).record(event, stream); });
  }
  Status waitForEvent(Event event) override {
    return locked([&] { return Streams::reach(event); });
  }
  Status queryEvent(Event event) override { return waitForEvent(event); }
  Status orderAfter(Stream /*stream*/, Event event) override { return waitForEvent(event); }
  Status elapsed(Event start, Event end, float &milliseconds) override {
    return locked([&] { return Streams::elapsed(start, end, milliseconds); });
  }

  Status load(const gw_image &image, std::int64_t part, Module &module, void *&slots) override;
  Status find(Module module, const gw_image_kernel &kernel, Function &function) override;
  Status functionAttribute(Function function, FunctionAttribute which, int &value) override;
  Status setFunctionAttribute(Function function, FunctionAttribute which, int value) override;
  Status occupancy(Function function, int threads, std::size_t sharedBytes, int &blocks) override;
  Status launch(Function function, const gw_image_kernel &kernel, const Grid &grid,
                const void *parameters, Stream stream) override;

private:
  /// `work` returns a Status, or nothing for Success.
  template <typename Work>
  static Status locked(Work work) {
    const std::scoped_lock lock(machine().mutex);
    if constexpr (std::is_void_v<decltype(work())>) {
      work();
      return Status::Success;
    } else {
      return work();
    }
  }

  const Properties facts;
  Streams streams;
  std::set<const Device *> peers;
  std::size_t usedBytes = 0;
  std::map<Limit, std::size_t> limits{{Limit::StackBytes, defaultStackBytes},
                                      {Limit::PrintBytes, 1 << 20},
                                      {Limit::HeapBytes, defaultHeapBytes}};
  KernelHeap heap;
  std::deque<LoadedImage> modules;
  std::deque<LoadedKernel> functions;
};

Status EmulatedDevice::allocate(Memory kind, std::size_t bytes, void *&address) {
  const std::scoped_lock lock(machine().mutex);
  address = nullptr;
  if (kind != Memory::Device) {
    if (bytes <= facts.memoryBytes && posix_memalign(&address, deviceAlignment, bytes) == 0) {
      auto *begin = static_cast<char *>(address);
      machine().hostBlocks[begin] = {{begin, begin + bytes}, kind};
    }
  } else if (bytes <= facts.memoryBytes - usedBytes) {
    address = machine().arena.allocate(bytes);
    usedBytes += address ? bytes : 0;
  }
  return address ? Status::Success : Status::OutOfMemory;
}

Status EmulatedDevice::release(Memory kind, void *address) {
  const std::scoped_lock lock(machine().mutex);
  streams.finishAll();
  if (kind == Memory::Device) {
    forgetCopyIn(address);
    const std::size_t bytes = machine().arena.release(static_cast<char *>(address));
    usedBytes -= bytes;
    return bytes ? Status::Success : Status::InvalidValue;
  }
  if (!machine().hostBlocks.erase(static_cast<char *>(address)))
    return Status::InvalidValue;
  std::free(address);
  return Status::Success;
}

Memory EmulatedDevice::kindOf(const void *address) {
  if (machine().arena.holds(address))
    return Memory::Device;
  const std::scoped_lock lock(machine().mutex);
  const HostBlock *block = machine().hostBlockAt(address);
  return block ? block->kind : Memory::Host;
}

void EmulatedDevice::describeUse(void *block, void *begin, std::size_t bytes, const char *name) {
  const std::scoped_lock lock(machine().mutex);
  if (!begin) {
    streams.finishAll();
    forgetCopyIn(block);
  }
  machine().arena.describeUse(static_cast<char *>(block), static_cast<char *>(begin), bytes, name);
}

Status EmulatedDevice::copyRows(void *to, const void *from, const Rows &rows, Stream stream) {
  if (rows.width == 0 || rows.rows == 0)
    return Status::Success;
  const std::scoped_lock lock(machine().mutex);
  char *target = reachable(to, ((rows.rows - 1) * rows.toPitch) + rows.width);
  char *source = reachable(from, ((rows.rows - 1) * rows.fromPitch) + rows.width);
  if (!target || !source)
    return Status::InvalidValue;
  const Status status = streams.ownerOf(stream).add(stream, [=] {
    for (std::size_t row = 0; row < rows.rows; ++row)
      transfer(target + (row * rows.toPitch), source + (row * rows.fromPitch), rows.width);
  });
  const bool isPageable = kindOf(to) == Memory::Host || kindOf(from) == Memory::Host;
  return isPageable && !failed(status) ? wait(stream) : status;
}

Status EmulatedDevice::fill(void *to, const void *pattern, std::size_t patternBytes,
                            std::size_t count, Stream stream) {
  const std::size_t bytes = patternBytes * count;
  if (bytes == 0)
    return Status::Success;
  const std::scoped_lock lock(machine().mutex);
  char *target = reachable(to, bytes);
  if (!target || kindOf(to) == Memory::Host)
    return Status::InvalidValue;
  return streams.add(stream,
                     [=, unit = std::string(static_cast<const char *>(pattern), patternBytes)] {
                       std::ranges::copy(unit, target);
                       for (std::size_t done = unit.size(); done < bytes; done *= 2)
                         std::memcpy(target + done, target, std::min(done, bytes - done));
                       machine().copies.onTransfer({target, target + bytes});
                     });
}

Status EmulatedDevice::load(const gw_image &image, std::int64_t /*part*/, Module &module,
                            void *&slots) {
  if (!std::ranges::all_of(std::span(image.kernels, image.kernel_count),
                           &gw_image_kernel::emulated))
    return Status::NoBinaryForGpu;
  const std::scoped_lock lock(machine().mutex);
  slots = nullptr;
  if (image.emulator_slots && image.global_count > 0)
    if (const Status status = allocate(Memory::Device, image.global_count * sizeof(void *), slots);
        failed(status))
      return status;
  module = &modules.emplace_back(LoadedImage{&image, static_cast<char *>(slots)});
  return Status::Success;
}

Status EmulatedDevice::find(Module module, const gw_image_kernel &kernel, Function &function) {
  int shared = 0;
  for (const gw_image_span &span : std::span(kernel.shared, kernel.shared_count))
    shared += static_cast<int>(span.bytes);
  const auto threads =
      static_cast<int>(kernel.max_threads ? kernel.max_threads : card::maxBlockThreads);
  return locked([&] {
    function = &functions.emplace_back(LoadedKernel{*static_cast<LoadedImage *>(module), threads,
                                                    shared, card::defaultSharedBytes - shared});
  });
}

Status EmulatedDevice::functionAttribute(Function function, FunctionAttribute which, int &value) {
  const LoadedKernel &kernel = *static_cast<LoadedKernel *>(function);
  switch (which) {
  case FunctionAttribute::MaxThreads: value = kernel.maxThreads; break;
  case FunctionAttribute::SharedBytes: value = kernel.staticShared; break;
  case FunctionAttribute::MaxDynamicSharedBytes: value = kernel.mostDynamicShared; break;
  default: value = 0;
  }
  return Status::Success;
}

Status EmulatedDevice::setFunctionAttribute(Function function, FunctionAttribute which, int value) {
  LoadedKernel &kernel = *static_cast<LoadedKernel *>(function);
  if (which != FunctionAttribute::MaxDynamicSharedBytes)
    return Status::Success;
  if (value < 0 || value > card::optInSharedBytes - kernel.staticShared)
    return Status::InvalidValue;
  return locked([&] { kernel.mostDynamicShared = value; });
}

Status EmulatedDevice::occupancy(Function function, int threads, std::size_t sharedBytes,
                                 int &blocks) {
  if (threads <= 0)
    return Status::InvalidValue;
  const std::size_t shared = static_cast<LoadedKernel *>(function)->staticShared + sharedBytes;
  blocks = std::min({card::blocksPerMultiprocessor, card::threadsPerMultiprocessor / threads,
                     static_cast<int>(card::optInSharedBytes / std::max<std::size_t>(shared, 1))});
  return Status::Success;
}

Status EmulatedDevice::launch(Function function, const gw_image_kernel &kernel, const Grid &grid,
                              const void *parameters, Stream stream) {
  const std::scoped_lock lock(machine().mutex);
  const LoadedKernel &loaded = *static_cast<LoadedKernel *>(function);
  if (volumeOf(grid.threads) > loaded.maxThreads || grid.sharedBytes > loaded.mostDynamicShared)
    return Status::InvalidValue;
  if (kernel.cluster[0] != 0 &&
      !std::ranges::equal(grid.blocks, kernel.cluster,
                          [](auto all, auto each) { return all % each == 0; }))
    return Status::InvalidClusterSize;
  int resident = 0;
  occupancy(function, static_cast<int>(volumeOf(grid.threads)), grid.sharedBytes, resident);
  if ((kernel.flags & GW_KERNEL_WHOLE_GRID) &&
      volumeOf(grid.blocks) > std::int64_t{resident} * card::multiprocessors)
    return Status::CooperativeLaunchTooLarge;
  const auto *bytes = static_cast<const char *>(parameters);
  const gw_image &image = *loaded.module.image;
  return streams.add(stream, [launch = Launch{&image,
                                              &kernel,
                                              grid,
                                              {bytes, bytes + kernel.parameter_bytes},
                                              machine().copies.nextLaunch(),
                                              limits[Limit::StackBytes],
                                              limits[Limit::HeapBytes],
                                              &heap},
                              slots = loaded.module.slots] {
    if (slots)
      std::memcpy(static_cast<void *>(launch.image->emulator_slots),
                  machine().arena.storageOf(slots), launch.image->global_count * sizeof(void *));
    runKernel(launch);
    launch.heap->endWave();
  });
}

} // namespace
} // namespace emulator

const DeviceList &emulatedDevices() {
  const int count = settings().emulatedDevices;
  static const DeviceList &list = *[&] {
    const std::size_t hostBytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    const std::size_t memoryBytes =
        std::min(hostBytes, emulator::machine().arena.map().bytes / 2) / count;
    auto *created = new DeviceList;
    for (int number = 0; number < count; ++number)
      created->devices.push_back(new emulator::EmulatedDevice(number, memoryBytes));
    return created;
  }();
  return list;
}

} // namespace gangway::runtime
