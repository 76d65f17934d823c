// The hook that checks every access of an emulated kernel, and the kernel's heap and traps.
#include "abi/gangway_emulator.h"
#include "runtime/base/FailedChecks.h"
#include "runtime/base/StrayAddresses.h"
#include "runtime/emulator/Block.h"

#include <algorithm>
#include <span>

using namespace gangway::runtime;
using namespace gangway::runtime::emulator;

namespace {

constexpr const char *kernelHeapName = "memory allocated by a kernel";

bool anyContains(const gw_image_span *spans, std::int64_t count, Span access) {
  return std::ranges::any_of(std::span(spans, count), [&](const gw_image_span &span) {
    return spanOf(span).contains(access);
  });
}

bool isNearShared(Span access) {
  constexpr std::ptrdiff_t reach = 4096;
  const auto isNear = [&](Span span) {
    return !span.empty() && Span{span.begin - reach, span.end + reach}.overlaps(access);
  };
  const gw_image_kernel &kernel = *running.launch->kernel;
  return isNear(running.dynamicShared) ||
         std::ranges::any_of(std::span(kernel.shared, kernel.shared_count), isNear, spanOf);
}

/// Such as " through 'a'". It may be a dummy argument, and is left out if `known` is the same name.
std::string through(const gw_site *site, std::string_view known = "") {
  const std::string accessed = accessedAt(site);
  const bool isSame = !known.empty() && accessed.starts_with("'") &&
                      known.starts_with(accessed.substr(1, accessed.size() - 2));
  return accessed.empty() || isSame ? "" : " through " + accessed;
}

void reportIfStray(const gw_site *site, Span access, const char *verb) {
  const auto name = nameStrayPointer.load();
  if (const std::string pointer = name ? name(access.begin) : ""; !pointer.empty())
    fault(site, format("%s through %s, which leads to data that is not on the device, at the "
                       "address %p; name that data in a clause too",
                       verb, pointer.c_str(), static_cast<void *>(access.begin)));
}

[[noreturn]] void reportDeviceAccess(const gw_site *site, Span access, const char *verb) {
  reportIfStray(site, access, verb);
  const Arena::Use &use = machine().arena.useAt(access.begin);
  if (!use.name)
    fault(site,
          format("%s %zu bytes%s at %p, which is in no device data; check its subscripts", verb,
                 access.bytes(), through(site).c_str(), static_cast<void *>(access.begin)));
  const std::string means = through(site, use.name);
  if (use.isFreed)
    fault(site, format("%s '%s'%s, whose device memory has been freed; keep it on the device until "
                       "its last use",
                       verb, use.name, means.c_str()));
  fault(site,
        format("%s outside '%s'%s: %zu bytes at offset %td, where the device has %zu bytes of "
               "it; check the subscript, and the section that is on the device",
               verb, use.name, means.c_str(), access.bytes(), access.begin - use.bytes.begin,
               use.bytes.bytes()));
}

[[gnu::noinline]] void *checkOutsideArena(const gw_site *site, Span access, bool isWrite) {
  const Launch &launch = *running.launch;
  if (running.stack.contains(access) || running.dynamicShared.contains(access) ||
      anyContains(launch.kernel->shared, launch.kernel->shared_count, access) ||
      running.group->keeps(access) || access.empty())
    return access.begin;
  if (const HostBlock *block = machine().hostBlockAt(access.begin);
      block && block->bytes.contains(access))
    return access.begin;
  const char *verb = isWrite ? "writes" : "reads";
  if (anyContains(launch.image->constants, launch.image->constant_count, access)) {
    if (isWrite)
      fault(site, "writes to a constant" + through(site));
    return access.begin;
  }
  const std::string means = through(site);
  if (std::bit_cast<std::uintptr_t>(access.begin) < 65536)
    fault(site,
          format(
              "%s through %s; allocate the data, and if the pointer is a "
              "member or a global, attach it by naming its data in a clause",
              verb,
              means.empty()
                  ? "a null pointer"
                  : (accessedAt(site) + ", whose data is not allocated (a null pointer)").c_str()));
  if (isNearShared(access))
    fault(site, format("%s outside its shared memory%s; check the subscript, and the size given at "
                       "the launch",
                       verb, means.c_str()));
  if (isInAThreadsStack(access.begin))
    fault(site, format("%s another thread's private variable%s; only its own thread can use the "
                       "address of one, so put that data in an array that the threads share",
                       verb, means.c_str()));
  reportIfStray(site, access, verb);
  fault(site, format("%s the host address %p%s, which a GPU cannot reach; put that data on the "
                     "device, and if a pointer in other data leads to it, name it in a clause too",
                     verb, static_cast<void *>(access.begin), means.c_str()));
}

void *check(const gw_site *site, void *address, std::int64_t bytes, bool isWrite) {
  static const Arena &arena = machine().arena;
  auto *begin = static_cast<char *>(address);
  const Span access{begin, begin + bytes};
  ++running.accesses;
  if (!arena.holds(address))
    return checkOutsideArena(site, access, isWrite);
  if (!arena.useAt(address).bytes.contains(access) && bytes != 0)
    reportDeviceAccess(site, access, isWrite ? "writes" : "reads");
  return arena.storageOf(begin);
}

/// Leaves out constants, the thread's stack, and the heap, whose addresses pass between threads.
[[gnu::noinline]] void tellChecker(const gw_site *site, void *address, Span bytes, bool isWrite) {
  const gw_image_kernel &kernel = *running.launch->kernel;
  const char *name = nullptr;
  if (machine().arena.holds(address))
    name = machine().arena.useAt(address).name;
  else if (running.dynamicShared.contains(bytes) ||
           anyContains(kernel.shared, kernel.shared_count, bytes))
    name = sharedMemoryName;
  else if (machine().hostBlockAt(address))
    name = "managed or pinned memory";
  if (name && name != kernelHeapName && !bytes.empty())
    running.checker->onAccess(site, bytes, isWrite, name);
  machine().copies.onKernelAccess(site, bytes, isWrite);
}

void *plainAccess(const gw_site *site, void *address, std::int64_t bytes, bool isWrite) {
  auto *storage = static_cast<char *>(check(site, address, bytes, isWrite));
  if (running.checker)
    tellChecker(site, address, {storage, storage + bytes}, isWrite);
  return storage;
}

} // namespace

std::string emulator::accessedAt(const gw_site *site) {
  return site ? reinterpret_cast<const gw_emu_site *>(site)->accessed : "";
}

void gw_emu_outside(const gw_site *site, std::int64_t offset, std::int64_t bytes, std::int64_t size,
                    std::int32_t writes) {
  const std::string accessed = accessedAt(site);
  fault(site, format("%s outside %s: %td bytes at offset %td, where it has %td bytes; check the "
                     "subscript, and the size that it is declared with",
                     writes ? "writes" : "reads",
                     accessed.empty() ? "a temporary" : accessed.c_str(), bytes, offset, size));
}

void *gw_emu_atomic(const gw_site *site, void *address, std::int64_t bytes, std::int32_t writes) {
  yieldThread();
  if (running.checker) {
    running.checker->settle();
    running.checker->onAtomic();
  }
  auto *storage = static_cast<char *>(check(site, address, bytes, writes != 0));
  if (running.checker)
    machine().copies.onKernelAccess(site, {storage, storage + bytes}, writes != 0);
  return storage;
}

void *gw_emu_read(const gw_site *site, void *address, std::int64_t bytes) {
  return plainAccess(site, address, bytes, false);
}

void *gw_emu_write(const gw_site *site, void *address, std::int64_t bytes) {
  return plainAccess(site, address, bytes, true);
}

const char *emulator::checkedString(const gw_site *site, const char *text) {
  char *first = const_cast<char *>(text);
  for (char *next = first; *static_cast<char *>(check(site, next, 1, false));)
    ++next;
  return static_cast<char *>(check(site, first, 1, false));
}

void *gw_emu_malloc(std::uint64_t bytes) {
  if (!running.launch->heap->take(bytes, running.launch->heapBytes))
    return nullptr;
  Arena &arena = machine().arena;
  char *address = arena.allocate(bytes);
  if (address)
    arena.describeUse(address, address, bytes, kernelHeapName);
  return address;
}

void gw_emu_free(const gw_site *site, void *address) {
  if (!address)
    return;
  Arena &arena = machine().arena;
  if (!arena.holds(address) || arena.useAt(address).name != kernelHeapName ||
      arena.useAt(address).allocation.begin != address)
    fault(site, "frees memory that no kernel allocated, or that is free already");
  running.launch->heap->giveBack(arena.release(static_cast<char *>(address)));
}

void gw_emu_trap(const gw_site *site) {
  reportFailedCheck(Status::Success);
  fault(site, "stopped the program here");
}

void gw_emu_assert_fail(const gw_site *site, const char *condition) {
  fault(site, format("failed the assertion '%s'", checkedString(site, condition)));
}
