// Runs a kernel's blocks, one group after another, with their threads as fibers.
//
// A thread runs until it ends, waits at a barrier or a warp operation, or yields. A kernel whose
// threads never wait for each other uses one fiber for all of them.
#pragma once

#include "runtime/emulator/Checker.h"
#include "runtime/emulator/Group.h"

namespace gangway::runtime::emulator {

/// The caller holds the machine's lock. A fault ends the program.
void runKernel(const Launch &launch);

/// What the running thread can see, beside gw_emu_here.
struct Running {
  const Launch *launch = nullptr;
  Span stack;
  Span dynamicShared;
  Group *group = nullptr;
  Checker *checker = nullptr; ///< Null unless the kernel is being checked for races.
  /// Accesses that were checked: by the running thread, by the busiest one so far, and by all.
  std::uint64_t accesses = 0, mostAccesses = 0, allAccesses = 0;
};
extern Running running;

/// Lets the other threads of the block run.
void yieldThread();

/// Checks the running thread's read of a string that ends with a zero, and returns where it lies.
const char *checkedString(const gw_site *site, const char *text);

/// What the kernel's code accesses at `site`; see gw_emu_site.
std::string accessedAt(const gw_site *site);

bool isInAThreadsStack(const void *address);

/// The index on each axis of the `index`th thread or block.
std::array<std::int32_t, 3> coordinates(std::size_t index,
                                        const std::array<std::int64_t, 3> &extent);

/// Ends the program with "kernel NAME `text`", and says which thread it was.
[[noreturn]] void fault(const gw_site *site, const std::string &text,
                        const std::string &notes = {});

} // namespace gangway::runtime::emulator
