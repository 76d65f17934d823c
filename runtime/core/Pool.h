// Keeps a device's freed memory for reuse, since the driver takes long to allocate and to free.
//
// Queued work may still use a block when it is released. So each idle block has the time of its
// release, and a request says how old a block must be. Blocks are somewhat larger than asked for,
// so that they suit later requests, until that would keep a program from filling the card. The
// caller holds the context's lock.
#pragma once

#include "runtime/base/Device.h"

#include <map>

namespace gangway::runtime {

/// A count of the operations that a context has queued.
using Time = std::uint64_t;

class Pool {
public:
  struct Block {
    char *address;
    std::size_t capacity;
    std::size_t bytes; ///< As requested.
    Memory kind;
    const char *name;
  };

  explicit Pool(Device &device) : device(device) {}

  /// Takes a block that was released before `horizon`, or else a new one. Use starts `skip` bytes
  /// into it. Before it fails, it waits for the device and gives back all idle memory.
  Status allocate(Memory kind, std::size_t bytes, std::size_t skip, const char *name, Time horizon,
                  char *&address);
  /// `address` is the start of a block that is in use.
  Status release(char *address, Time now);

  /// The block in use that holds `address`, or null.
  [[nodiscard]] const Block *find(const void *address) const;
  /// Whether `allocate` would pass over an idle block because of `horizon`.
  [[nodiscard]] bool isHeldBack(Memory kind, std::size_t bytes, Time horizon) const;

  /// Waits for the device, and gives back the idle blocks.
  Status trim();
  /// The device's free memory, once the idle blocks are given back so that any library can have it.
  Status freeMemory(std::size_t &bytes);
  /// Gives back every block, in use or not.
  Status clear();

  [[nodiscard]] std::size_t usedDeviceBytes() const { return usedBytes; }

  /// What to ask a device for, to hold data of this kind.
  static Memory backingOf(Memory kind);
  /// Asks a device for that. All memory comes this way, in a pool or not.
  static Status obtain(Device &device, Memory kind, std::size_t bytes, void *&address);
  /// Whether the process has had managed data, which the kernels of any device can reach.
  static bool hasHadManaged();
  /// Rounds up to four significant bits, and to at least 256.
  static std::size_t capacityFor(std::size_t bytes);

private:
  struct Idle {
    char *address;
    Time released;
  };
  using SizeClass = std::pair<Memory, std::size_t>;
  using IdleBlocks = std::multimap<SizeClass, Idle>; ///< Oldest first, in each class.

  /// The greatest block to give for `bytes`.
  [[nodiscard]] std::size_t largestFor(Memory kind, std::size_t bytes) const;
  /// The smallest idle block that suits and was released before `horizon`, or the end.
  [[nodiscard]] IdleBlocks::const_iterator findIdle(Memory kind, std::size_t bytes,
                                                    Time horizon) const;
  Status allocateFresh(Memory kind, std::size_t bytes, Block &block);
  std::size_t &idleBytesOf(Memory kind) { return idleBytes[kind == Memory::Device ? 0 : 1]; }
  [[nodiscard]] std::size_t idleLimit(Memory kind) const;

  Device &device;
  std::map<const char *, Block> used;
  IdleBlocks idle;
  std::array<std::size_t, 2> idleBytes{}; ///< On the device, and on the host.
  std::size_t usedBytes = 0;
  std::size_t spareBytes = 0; ///< Those of `usedBytes` that were not asked for.
};

} // namespace gangway::runtime
