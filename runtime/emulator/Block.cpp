#include "runtime/emulator/Block.h"

#include "abi/gangway_emulator.h"
#include "abi/gangway_simt.h"
#include "runtime/base/Host.h"
#include "runtime/base/Limits.h"
#include "runtime/base/Settings.h"
#include "runtime/emulator/AsyncCopies.h"
#include "runtime/emulator/Card.h"

#include <boost/context/fiber.hpp>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <set>
#include <span>
#include <sys/mman.h>
#include <utility>

namespace gangway::runtime::emulator {

Running running;

namespace {

using boost::context::fiber;

/// A GPU's thread has at most 512 KB, and frames with the checks in them are larger.
constexpr std::size_t stackBytes = std::size_t{8} << 20;
constexpr std::size_t guardBytes = std::size_t{64} << 10;
/// The turns that its threads get before a block gives way to the others of its group.
constexpr std::size_t turnsInGroup = 256;

enum class State : std::uint8_t { Ready, AtBarrier, AtWarp, AtActiveMask, AtCluster, AtGrid, Done };

struct Thread {
  fiber context;
  Span stack;
  std::int64_t frameBytes = 0; ///< What its recursive calls would take of a card's stack.
  std::array<std::int32_t, 3> index{};
  State state = State::Done;
  const gw_site *site = nullptr; ///< Where it waits.
  std::uint32_t mask = 0;
  std::uint32_t value = 0; ///< What it offers to the others.
  int source = -1;         ///< The lane whose value it wants, or -1 for a ballot.
  std::uint32_t result = 0;
  AsyncCopies copies;
  /// Its operands of the last two products. A lane can be one ahead of those that read them.
  std::array<std::array<double, 6>, 2> fragments{};
  std::size_t products = 0;
};

/// The fibers never end, so their stacks are never freed.
struct FixedStack {
  Span stack;
  [[nodiscard]] boost::context::stack_context allocate() const {
    return {stack.bytes(), stack.end};
  }
  void deallocate(boost::context::stack_context & /*stack*/) const {}
};

class Scheduler {
public:
  void run(const Launch &launch);
  /// Called by the running thread; returns its `result`.
  std::uint32_t suspend(State state, const gw_site *site);

  [[nodiscard]] Thread &current() const { return *active; }
  [[nodiscard]] int lane() const {
    return static_cast<int>(active - block.data()) % card::warpSize;
  }
  [[nodiscard]] const Thread *warp() const { return active - lane(); }
  [[nodiscard]] bool holds(const void *address) const {
    return std::ranges::any_of(threads,
                               [&](const Thread &each) { return each.stack.contains(address); });
  }
  [[nodiscard]] bool cooperates() const { return isCooperative; }

private:
  void createFiber(std::size_t number);
  void resume(Thread &thread);
  void runThreadsInTurn();
  void runGroup(std::size_t first);
  State runBlock();
  bool runWarp(std::span<Thread> warp);
  State releaseBarrier();
  [[nodiscard]] std::size_t ordered(std::size_t index, std::size_t count) const {
    return isReversed ? count - 1 - index : index;
  }

  std::vector<Thread> threads; ///< Those of a group.
  std::span<Thread> block;
  Thread *active = nullptr;
  fiber scheduler;
  bool isCooperative = false;
  bool hasFaulted = false;
  bool isReversed = settings().emulateInReverse;
  std::set<const gw_site *> warned;
};

Scheduler &theScheduler() {
  static Scheduler &scheduler = *new Scheduler;
  return scheduler;
}

void becomeRunning(const Thread &thread) {
  std::memcpy(gw_emu_here.thread_index, thread.index.data(), sizeof thread.index);
}

void runThread() {
  running.accesses = 0;
  theScheduler().current().products = 0;
  running.launch->kernel->emulated(running.launch->parameters.data());
  theScheduler().current().copies.checkNonePending();
  running.mostAccesses = std::max(running.mostAccesses, running.accesses);
  running.allAccesses += running.accesses;
  if (running.checker)
    running.checker->settle();
}

void Scheduler::createFiber(std::size_t number) {
  char *memory = reserve(stackBytes);
  mprotect(memory, guardBytes, PROT_NONE);
  // Stacks that all began at the same offset would compete for a few cache sets.
  const std::size_t stagger = number % 64 * 768;
  Thread &thread = threads[number];
  thread.stack = {memory + guardBytes, memory + stackBytes - stagger};
  thread.context = fiber(std::allocator_arg, FixedStack{thread.stack}, [this](fiber &&from) {
    scheduler = std::move(from);
    // A card has none of the host's traps, rounding or flushing. Each fiber keeps its own mode.
    host::FloatingEnvironment::useIeeeDefaults();
    while (true) {
      try {
        if (isCooperative)
          runThread();
        else
          runThreadsInTurn();
      } catch (const SurvivedFault &) {
        hasFaulted = true;
      }
      suspend(State::Done, nullptr);
    }
    return fiber();
  });
}

void Scheduler::resume(Thread &thread) {
  active = &thread;
  becomeRunning(thread);
  running.stack = thread.stack;
  thread.context = std::move(thread.context).resume();
  if (hasFaulted) // No kernel runs after this, so the fibers may stay where they are.
    throw SurvivedFault();
}

std::uint32_t Scheduler::suspend(State state, const gw_site *site) {
  if (running.checker)
    running.checker->settle();
  active->state = state;
  active->site = site;
  const std::uint64_t accesses = running.accesses;
  scheduler = std::move(scheduler).resume();
  running.accesses = accesses;
  return active->result;
}

void Scheduler::runThreadsInTurn() {
  for (std::size_t i = 0; i < block.size(); ++i) {
    becomeRunning(block[ordered(i, block.size())]);
    runThread();
  }
}

template <typename Test>
std::uint32_t lanesWhere(std::span<Thread> warp, Test test) {
  std::uint32_t lanes = 0;
  for (std::size_t lane = 0; lane < warp.size(); ++lane)
    lanes |= static_cast<std::uint32_t>(test(warp[lane])) << lane;
  return lanes;
}

/// Completes the shuffle or ballot that `first` waits at, if all of its lanes have arrived.
bool completeWarpOperation(std::span<Thread> warp, const Thread &first) {
  const std::uint32_t mask = first.mask;
  const std::uint32_t wanted =
      mask & lanesWhere(warp, [](const Thread &each) { return each.state != State::Done; });
  const std::uint32_t arrived = lanesWhere(
      warp, [&](const Thread &each) { return each.state == State::AtWarp && each.mask == mask; });
  if (wanted & ~arrived)
    return false;
  const std::uint32_t votes =
      arrived & mask & lanesWhere(warp, [](const Thread &each) { return each.value != 0; });
  for (std::uint32_t rest = arrived; rest; rest &= rest - 1) {
    Thread &thread = warp[std::countr_zero(rest)];
    thread.state = State::Ready;
    if (thread.source < 0)
      thread.result = votes;
    else // What a lane that takes no part supplies is undefined; cards give 0.
      thread.result = arrived >> thread.source & 1 ? warp[thread.source].value : 0;
  }
  return true;
}

void completeActiveMask(std::span<Thread> warp, const gw_site *site) {
  const std::uint32_t arrived = lanesWhere(warp, [&](const Thread &each) {
    return each.state == State::AtActiveMask && each.site == site;
  });
  for (std::uint32_t rest = arrived; rest; rest &= rest - 1) {
    warp[std::countr_zero(rest)].state = State::Ready;
    warp[std::countr_zero(rest)].result = arrived;
  }
}

/// Gives each ready lane one turn, and returns whether any lane is ready afterwards.
bool Scheduler::runWarp(std::span<Thread> warp) {
  for (std::size_t i = 0; i < warp.size(); ++i)
    if (Thread &thread = warp[ordered(i, warp.size())]; thread.state == State::Ready)
      resume(thread);
  bool isReady = false;
  for (const Thread &thread : warp) {
    if (thread.state == State::AtWarp && completeWarpOperation(warp, thread) && running.checker)
      running.checker->onWarpOperation((warp.data() - block.data()) / card::warpSize);
    else if (thread.state == State::AtActiveMask)
      completeActiveMask(warp, thread.site);
    isReady |= thread.state == State::Ready;
  }
  return isReady;
}

/// No thread is ready, and some are not done. Returns the state that leaves them in.
State Scheduler::releaseBarrier() {
  const Thread &first =
      *std::ranges::find_if(block, [](const Thread &each) { return each.state != State::Done; });
  becomeRunning(first);
  std::uint32_t votes = 0;
  std::size_t arrived = 0;
  for (const Thread &thread : block) {
    if (thread.state == State::Done)
      continue;
    if (thread.state == State::AtWarp || thread.site != first.site)
      fault(first.site,
            format("has a %s that only some threads reach; move it out of the conditional code",
                   first.state == State::AtWarp ? "warp operation" : "barrier"),
            note(thread.site, format("thread (%d,%d,%d) waits here instead", thread.index[0],
                                     thread.index[1], thread.index[2])));
    votes += thread.value != 0;
    ++arrived;
  }
  // Cards do not wait for threads that have ended, and many programs rely on it.
  if (arrived < block.size() && warned.insert(first.site).second)
    warn(first.site, format("only %zu of the %zu threads of a block of kernel '%s' reach this "
                            "barrier, since the others have ended; CUDA leaves that undefined, so "
                            "let every thread reach it",
                            arrived, block.size(), running.launch->kernel->name));
  if (first.state != State::AtBarrier)
    return first.state;
  if (running.checker)
    running.checker->onBarrier();
  for (Thread &thread : block) {
    if (thread.state == State::AtBarrier) {
      thread.state = State::Ready;
      thread.result = votes;
    }
  }
  return State::Ready;
}

/// Returns what its threads are left waiting for.
State Scheduler::runBlock() {
  if (running.checker)
    running.checker->startBlock();
  if (!isCooperative) {
    resume(threads[0]);
    return State::Done;
  }
  const std::size_t warps = (block.size() + card::warpSize - 1) / card::warpSize;
  for (std::size_t turn = 0; turn < turnsInGroup || running.group->size() == 1; ++turn) {
    bool isReady = false;
    for (std::size_t i = 0; i < warps; ++i) {
      const std::span<Thread> rest = block.subspan(ordered(i, warps) * card::warpSize);
      isReady |= runWarp(rest.first(std::min<std::size_t>(rest.size(), card::warpSize)));
    }
    if (isReady)
      continue;
    if (std::ranges::all_of(block, [](const Thread &each) { return each.state == State::Done; }))
      return State::Done;
    if (const State state = releaseBarrier(); state != State::Ready)
      return state;
  }
  return State::Ready;
}

/// `first` is the number of its first block.
void Scheduler::runGroup(std::size_t first) {
  Group &group = *running.group;
  const std::span<Thread> all = std::span(threads).first(group.size() * block.size());
  group.start();
  for (Thread &thread : isCooperative ? all : std::span<Thread>())
    thread.state = State::Ready;
  while (true) {
    State least = State::Done;
    for (std::size_t i = 0; i < group.size(); ++i) {
      const std::size_t member = ordered(i, group.size());
      group.switchTo(member);
      std::ranges::copy(group.blockIndex(first + member), gw_emu_here.block_index);
      block = all.subspan(member * block.size(), block.size());
      least = std::min(least, runBlock());
    }
    if (least == State::Done)
      return;
    // The checker knows no order between blocks but that of running them whole.
    if (running.checker)
      *running.checker = {};
    for (Thread &thread : all)
      if (thread.state == least)
        thread.state = State::Ready;
  }
}

void Scheduler::run(const Launch &launch) {
  std::vector<char> dynamicShared(launch.grid.sharedBytes);
  std::optional<Checker> checker;
  if (settings().checkEmulated || (launch.kernel->flags & GW_KERNEL_CHECKED))
    running.checker = &checker.emplace();
  gw_emu_quick = machine().arena.map();
  if (running.checker || settings().countEmulatedWork)
    gw_emu_quick.bytes = 0;
  running.launch = &launch;
  std::ranges::copy(launch.grid.threads, gw_emu_here.block_size);
  std::ranges::copy(launch.grid.blocks, gw_emu_here.grid_size);
  running.dynamicShared = {dynamicShared.data(), dynamicShared.data() + dynamicShared.size()};
  isCooperative = launch.kernel->flags & GW_KERNEL_COOPERATES;
  Group group(launch, running.dynamicShared);
  running.group = &group;
  const std::size_t blockThreads = volumeOf(launch.grid.threads);
  threads.resize(std::max(threads.size(), group.size() * blockThreads));
  block = std::span(threads).first(blockThreads);
  for (std::size_t i = 0; i < group.size() * blockThreads; ++i) {
    threads[i].index = coordinates(i % blockThreads, launch.grid.threads);
    if (!threads[i].context && (isCooperative || i == 0))
      createFiber(i);
  }
  const std::size_t groups = volumeOf(launch.grid.blocks) / group.size();
  for (std::size_t i = 0; i < groups; ++i)
    runGroup(ordered(i, groups) * group.size());
  if (settings().countEmulatedWork)
    std::fputs(format("work kernel=%s threads=%zu accesses=%lu busiest=%lu\n", launch.kernel->name,
                      volumeOf(launch.grid.blocks) * blockThreads, running.allAccesses,
                      running.mostAccesses)
                   .c_str(),
               stderr);
  running = {};
}

int sourceLane(int mode, int lane, int operand, int width) {
  const int first = lane & ~(width - 1);
  const int distance = operand & (card::warpSize - 1);
  switch (mode) {
  case GW_SHUFFLE_UP: return lane - distance >= first ? lane - distance : lane;
  case GW_SHUFFLE_DOWN: return lane + distance < first + width ? lane + distance : lane;
  case GW_SHUFFLE_XOR: return (lane ^ distance) < first + width ? lane ^ distance : lane;
  default: return first + (operand & (width - 1));
  }
}

std::uint32_t meetInWarp(const gw_site *site, std::uint32_t mask, std::uint32_t value, int source) {
  Scheduler &scheduler = theScheduler();
  // CUDA leaves this undefined too, but cards give such a lane the others' votes.
  if (!(mask >> scheduler.lane() & 1) && source >= 0)
    fault(site, format("makes a shuffle whose mask, 0x%08x, leaves out the calling lane, %d", mask,
                       scheduler.lane()));
  Thread &thread = scheduler.current();
  thread.mask = mask;
  thread.value = value;
  thread.source = source;
  return scheduler.suspend(State::AtWarp, site);
}

} // namespace

std::array<std::int32_t, 3> coordinates(std::size_t index,
                                        const std::array<std::int64_t, 3> &extent) {
  return {static_cast<std::int32_t>(index % extent[0]),
          static_cast<std::int32_t>(index / extent[0] % extent[1]),
          static_cast<std::int32_t>(index / extent[0] / extent[1])};
}

void runKernel(const Launch &launch) {
  if (hasSurvivedFault())
    fatal(&launch.kernel->site,
          "the device cannot be used after the kernel's failure above; correct that kernel");
  theScheduler().run(launch);
}

bool isInAThreadsStack(const void *address) { return theScheduler().holds(address); }

void fault(const gw_site *site, const std::string &text, const std::string &notes) {
  const gw_image_kernel &kernel = *running.launch->kernel;
  const auto &thread = gw_emu_here.thread_index;
  const auto &block = gw_emu_here.block_index;
  fatal(acc_error_execution, site && site->line ? site : &kernel.site,
        format("kernel '%s' ", kernel.name) + text,
        notes + note(&kernel.site,
                     format("in thread (%d,%d,%d) of block (%d,%d,%d) of this kernel, counting "
                            "from 0",
                            thread[0], thread[1], thread[2], block[0], block[1], block[2])));
}

} // namespace gangway::runtime::emulator

using namespace gangway::runtime;
using namespace gangway::runtime::emulator;

gw_emu_map gw_emu_quick;
gw_emu_place gw_emu_here;

std::int32_t gw_emu_thread_index(std::int32_t axis) { return gw_emu_here.thread_index[axis]; }

std::int32_t gw_emu_block_index(std::int32_t axis) { return gw_emu_here.block_index[axis]; }

std::int32_t gw_emu_block_size(std::int32_t axis) { return gw_emu_here.block_size[axis]; }

std::int32_t gw_emu_grid_size(std::int32_t axis) { return gw_emu_here.grid_size[axis]; }

void *gw_emu_dynamic_shared() { return running.dynamicShared.begin; }

std::int64_t gw_emu_stack_room() { return stackRoom(running.launch->stackBytes, 0); }

void gw_emu_grow_stack(const gw_site *site, std::int64_t bytes) {
  std::int64_t &frameBytes = theScheduler().current().frameBytes;
  frameBytes += bytes;
  if (std::cmp_greater(frameBytes, running.launch->stackBytes))
    fault(site, format("recurses too deeply for a thread's stack of %zu bytes; raise "
                       "GANGWAY_ACC_CUDA_STACKSIZE",
                       running.launch->stackBytes));
}

void emulator::yieldThread() {
  if (theScheduler().cooperates())
    theScheduler().suspend(State::Ready, nullptr);
}

void gw_emu_fence() {
  if (running.checker)
    running.checker->onFence();
  yieldThread();
}

void gw_emu_copy_async(const gw_site *site, std::int32_t bytes, void *to, void *from) {
  theScheduler().current().copies.start(site, bytes, to, from);
}

void gw_emu_copy_commit(const gw_site * /*site*/) { theScheduler().current().copies.commit(); }

void gw_emu_copy_wait(const gw_site * /*site*/, std::int32_t pending) {
  theScheduler().current().copies.wait(pending);
}

std::int32_t gw_emu_barrier(const gw_site *site, std::int32_t predicate) {
  theScheduler().current().value = predicate;
  return static_cast<std::int32_t>(theScheduler().suspend(State::AtBarrier, site));
}

void gw_emu_grid_barrier(const gw_site *site) { theScheduler().suspend(State::AtGrid, site); }

void gw_emu_cluster_barrier(const gw_site *site) { theScheduler().suspend(State::AtCluster, site); }

std::int32_t gw_emu_cluster_rank() {
  return static_cast<std::int32_t>(running.group->clusterRank());
}

std::int32_t gw_emu_cluster_size() {
  return static_cast<std::int32_t>(running.group->clusterSize());
}

void *gw_emu_cluster_shared(const gw_site *site, void *shared, std::int32_t rank) {
  if (rank < 0 || rank >= gw_emu_cluster_size())
    fault(site, format("asks for block %d of a cluster of %d; check the rank, and cluster_dims",
                       rank + 1, gw_emu_cluster_size()));
  void *address = running.group->sharedOf(rank, static_cast<char *>(shared));
  if (!address)
    fault(site, "asks for another block's copy of data that is not shared; pass a shared variable");
  return address;
}

std::uint32_t gw_emu_shuffle(const gw_site *site, std::int32_t mode, std::uint32_t mask,
                             std::uint32_t value, std::int32_t operand, std::int32_t width) {
  if (width < 1 || width > card::warpSize || !std::has_single_bit(static_cast<unsigned>(width)))
    fault(site, format("shuffles with a width of %d; use a power of two up to %d", width,
                       card::warpSize));
  return meetInWarp(site, mask, value, sourceLane(mode, theScheduler().lane(), operand, width));
}

std::uint32_t gw_emu_ballot(const gw_site *site, std::uint32_t mask, std::int32_t predicate) {
  return meetInWarp(site, mask, predicate, -1);
}

void gw_emu_multiply(const gw_site *site, double sums[4], double a0, double a1, double a2,
                     double a3, double b0, double b1) {
  Scheduler &scheduler = theScheduler();
  const std::size_t turn = scheduler.current().products++ % 2;
  scheduler.current().fragments[turn] = {a0, a1, a2, a3, b0, b1};
  meetInWarp(site, ~0U, 0, -1);
  const Thread *warp = scheduler.warp();
  const int lane = scheduler.lane();
  for (int sum = 0; sum < 4; ++sum) {
    const int column = (2 * (lane % 4)) + (sum % 2);
    for (int step = 0; step < 8; ++step)
      sums[sum] =
          std::fma(warp[(lane / 4 * 4) + (step % 4)].fragments[turn][(2 * (step / 4)) + (sum / 2)],
                   warp[(4 * column) + (step % 4)].fragments[turn][4 + (step / 4)], sums[sum]);
  }
}

std::uint32_t gw_emu_active_mask(const gw_site *site) {
  return theScheduler().suspend(State::AtActiveMask, site);
}
