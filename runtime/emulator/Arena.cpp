#include "runtime/emulator/Arena.h"

#include "runtime/base/Host.h"

#include <algorithm>
#include <cstring>
#include <fstream>
#include <sys/mman.h>
#include <utility>

namespace gangway::runtime::emulator {
namespace {

/// On each side of an allocation, so that a near miss is blamed on the right variable.
constexpr std::size_t margin = 1024;
constexpr std::size_t leastCapacity = std::size_t{64} << 20;
using host::pageBytes;
constexpr std::uint64_t poisonWord = std::uint64_t{unwrittenWord} << 32 | unwrittenWord;
constexpr std::size_t mostPoisonedBytes = std::size_t{256} << 20;

std::size_t roundUp(std::size_t value, std::size_t step) {
  return (value + step - 1) / step * step;
}

bool hasDebugger() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;)
    if (int tracer = 0; word == "TracerPid:" && status >> tracer)
      return tracer != 0;
  return false;
}

char *tryReserve(std::size_t bytes) {
  void *memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED)
    return nullptr;
  madvise(memory, bytes, MADV_DONTDUMP);
  return static_cast<char *>(memory);
}

} // namespace

char *reserve(std::size_t bytes) {
  char *memory = tryReserve(bytes);
  if (!memory)
    fatal(nullptr, format("the emulator cannot reserve %zu MB of address space: %s; raise "
                          "'ulimit -v', or build with -acc=multicore",
                          bytes >> 20, std::strerror(errno)));
  return memory;
}

void poison(Span bytes) {
  char *next = bytes.begin;
  const auto phase = [&] { return std::bit_cast<std::uintptr_t>(next) % sizeof poisonWord; };
  while (next < bytes.end) {
    if (phase() == 0 && next + sizeof poisonWord <= bytes.end) {
      std::memcpy(next, &poisonWord, sizeof poisonWord);
      next += sizeof poisonWord;
    } else {
      *next = static_cast<char>(poisonWord >> (8 * phase()));
      ++next;
    }
  }
}

bool isPoison(Span value) {
  return (value.bytes() == 4 || value.bytes() == 8) &&
         std::memcmp(value.begin, &poisonWord, value.bytes()) == 0;
}

Arena::Arena() {
  // Clusters and valgrind limit the address space.
  for (base = tryReserve(2 * capacity); !base;) {
    capacity /= 2;
    base = capacity > leastCapacity ? tryReserve(2 * capacity) : reserve(2 * capacity);
  }
  // A debugger may read protected pages, so for it the device addresses map the storage again. That
  // takes shared memory, which a forked child should not have, so other runs go without.
  if (hasDebugger()) {
    void *storage = mmap(storageOf(base), capacity, PROT_READ | PROT_WRITE,
                         MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0);
    if (storage == MAP_FAILED ||
        mremap(storage, 0, capacity, MREMAP_MAYMOVE | MREMAP_FIXED, base) == MAP_FAILED)
      fatal(nullptr, format("the emulator cannot show its memory to the debugger: %s; attach the "
                            "debugger after the program has started",
                            std::strerror(errno)));
    madvise(base, 2 * capacity, MADV_DONTDUMP);
  }
  mprotect(base, capacity, PROT_NONE);
  whole = reserve(capacity / granule);
  owners = reinterpret_cast<std::uint32_t *>(reserve(capacity / granule * sizeof(std::uint32_t)));
  holes[0] = capacity;
}

void Arena::markWhole(Span bytes, bool value) {
  if (bytes.empty())
    return;
  const std::size_t first = roundUp(offsetOf(bytes.begin), granule) / granule;
  const std::size_t last = (offsetOf(bytes.end) - GW_EMU_QUICK_BYTES) / granule;
  std::fill(whole + first, whole + std::max(first, last), value);
}

char *Arena::allocate(std::size_t bytes) {
  if (bytes > capacity)
    return nullptr;
  const std::size_t size = roundUp(bytes, granule) + (2 * margin);
  const auto hole = std::ranges::find_if(holes, [&](auto &each) { return each.second >= size; });
  if (hole == holes.end())
    return nullptr;
  const auto [offset, holeSize] = *hole;
  holes.erase(hole);
  reached = std::max(reached, offset + size);
  if (holeSize > size)
    holes[offset + size] = holeSize - size;

  if (spareUses.empty()) {
    spareUses.push_back(uses.size());
    uses.emplace_back();
  }
  const std::uint32_t index = spareUses.back();
  spareUses.pop_back();
  std::fill_n(owners + (offset / granule), size / granule, index);
  char *address = base + offset + margin;
  const Span allocation{address, address + bytes};
  uses[index] = {allocation, "device memory", allocation, false};
  return address;
}

std::size_t Arena::release(char *address) {
  if (!holds(address) || useAt(address).allocation.begin != address)
    return 0;
  const std::uint32_t index = owners[offsetOf(address) / granule];
  markWhole(uses[index].bytes, false);
  const std::size_t bytes = std::exchange(uses[index], {}).allocation.bytes();
  spareUses.push_back(index);
  std::size_t offset = offsetOf(address) - margin;
  std::size_t size = roundUp(bytes, granule) + (2 * margin);
  std::fill_n(owners + (offset / granule), size / granule, 0);
  const std::size_t firstPage = roundUp(offset, pageBytes);
  if (offset + size > firstPage + pageBytes)
    madvise(storageOf(base + firstPage), (offset + size - firstPage) / pageBytes * pageBytes,
            MADV_DONTNEED);

  if (const auto next = holes.extract(offset + size))
    size += next.mapped();
  if (const auto after = holes.lower_bound(offset); after != holes.begin()) {
    if (const auto [start, length] = *std::prev(after); start + length == offset) {
      offset = start;
      size += length;
    }
  }
  holes[offset] = size;
  return bytes;
}

void Arena::describeUse(char *block, char *begin, std::size_t bytes, const char *name) {
  Use &use = uses[owners[offsetOf(block) / granule]];
  markWhole(use.bytes, false);
  use = {{begin, begin + bytes}, name, use.allocation, begin == nullptr};
  markWhole(use.bytes, true);
  if (begin)
    poison({storageOf(begin), storageOf(begin) + std::min(bytes, mostPoisonedBytes)});
}

void Arena::describeExtent(char *block, Span bytes) {
  Use &use = uses[owners[offsetOf(block) / granule]];
  markWhole(std::exchange(use.bytes, bytes), false);
  markWhole(bytes, true);
}

} // namespace gangway::runtime::emulator
