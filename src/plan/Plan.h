// How a region will run: its kernels, and a schedule of each for each class of target. Code
// generation and -Minfo both read it.
#pragma once

#include "rewrite/Versions.h"

#include <list>
#include <map>
#include <set>

namespace gangway {

/// A set of thread axes, with a bit for each.
using Axes = unsigned;
constexpr Axes axisBit(unsigned axis) { return 1U << axis; }

/// One of the six indices of a thread.
struct Dimension {
  enum class Of : std::uint8_t { Block, Thread };
  Of of;
  unsigned axis;
};

struct LoopSchedule {
  /// The indices that share out the iterations, the fastest last. None if it runs in order.
  std::vector<Dimension> spread;
  /// Loops tightly nested in this one, whose iterations are numbered together with its own.
  std::vector<const CountedLoop *> fused;
  bool isFused = false;
  /// If not null, the one among them and this loop whose counter changes fastest. Otherwise that is
  /// the innermost.
  const CountedLoop *fastest = nullptr;
  /// Gangs take turns with chunks of its iterations, as `gang(static:)` says or else one by one.
  bool inChunks = false;
  /// How many iterations a thread takes at once, with their instructions interleaved.
  unsigned copies = 1;
  /// They are consecutive, so that they share what they read or one wide access serves them all.
  /// Otherwise they are a block apart, so that neighbouring threads still read neighbours.
  bool consecutive = false;
  /// It has no effects, so a thread that has fewer iterations left can repeat one and ignore it.
  bool repeatsAtEnd = false;
  /// A store that steps with the loop. Iterations are rotated so that warps start on its lines.
  const Access *alignedTo = nullptr;
  /// Instead, in a band with no carried values: each of the store's rows is rotated by itself, so
  /// that few lanes fill whole sectors.
  bool alignsEachRow = false;
  /// Set on the outermost of the tightly nested loops that run in parallel together. Reductions
  /// are finished after it, over the thread axes `bandAxes` and, if `acrossGangs`, the blocks.
  bool leadsBand = false;
  Axes bandAxes = 0;
  bool acrossGangs = false;
  bool simd = false; ///< On the CPU.
  /// On the CPU, how many iterations go through the inner loop together, if not 0.
  unsigned strip = 0;

  [[nodiscard]] Axes threadAxes() const;
};

/// An array that a shared loop only updates atomically. Each block keeps its own counts for the
/// first `slots` elements in shared memory, and adds them to the array as the loop ends.
struct Tally {
  const Object *object;
  llvm::AtomicRMWInst *update; ///< One of the updates, which all have its operator and type.
  Fold fold;
  std::uint64_t slots;
  unsigned replicas; ///< Of each slot, so that the lanes of a warp seldom meet.
};

/// See Tiles.h.
struct Tiling {
  /// Where the nest has rows, the threads lie 16 by 8. Blocks this small end together, and those
  /// on a multiprocessor hide each other's barriers.
  static constexpr unsigned threads = 128, threadRows = 16;
  struct Staged {
    llvm::Instruction *value;
    bool alongInner; ///< It is read from memory that the inner loop walks.
  };
  struct Side {
    const CountedLoop *loop = nullptr; ///< An all-pairs nest has no rows.
    std::vector<Staged> values{};
    unsigned size = 1, perThread = 1;

    /// Of the staged rows, so that a warp's loads fall in different banks.
    [[nodiscard]] unsigned pitch() const { return loop ? size + 4 : 1; }
  };
  std::array<Side, 2> sides; ///< The rows and the columns.
  std::vector<const CountedLoop *> band;
  const CountedLoop *inner = nullptr;
  unsigned depth = 0;     ///< Iterations of the inner loop that are staged at once.
  unsigned run = 1;       ///< A thread's rows, and its columns, are in runs of this many.
  bool isProduct = false; ///< Of doubles, which tensor cores can do.
  bool isFine = false;    ///< Its rows and columns are few, so a small result fills the card.

  [[nodiscard]] bool hasRows() const { return sides[0].loop != nullptr; }
};

/// The widest access of a GPU.
inline constexpr std::int64_t wideBytes = 16;
/// With fewer iterations than this, a reduction is never shared among blocks.
inline constexpr std::int64_t shortestLongSum = 256;

struct Schedule {
  std::map<const CountedLoop *, LoopSchedule> loops;
  Axes threadAxes = 0; ///< Those that any loop is spread over.
  /// The threads of a block work in teams of a size that the host fixes: axis 0 holds the lanes of
  /// a team, and axis 1 the teams. Otherwise the runtime shapes the block to fit the loops.
  bool teams = false;
  unsigned mostLanes = 0;  ///< If not 0, a limit on axis 0 of a block that is not in teams.
  bool anyBlock = false;   ///< Threads never work together, so a block may end within a warp.
  bool hasRows = false;    ///< Some loop is spread over teams, with loops for their lanes inside.
  bool hasWorkers = false; ///< And that loop is not spread over blocks.
  /// If not 0, rows are read twice, and a team is wide enough to give a lane so many iterations.
  unsigned iterationsOfLane = 0;
  /// Loops and guarded instructions that must be ordered against what other threads of the team do.
  std::set<const void *> fenced;
  std::vector<Tally> tallies;
  /// Interleaved iterations widen these, so the host interleaves only if their data is aligned.
  std::vector<const Access *> wide;
  /// These three are for gw_launch.
  std::int32_t leastRounds = 0;
  bool goesEitherWay = false;
  std::int32_t depthBytes = 0;
  unsigned blockThreads = 0; ///< If not 0, the one size that a block can have.
  std::optional<Tiling> tiling;
  const CountedLoop *longSum = nullptr; ///< See LongSums.h.

  [[nodiscard]] const LoopSchedule &of(const CountedLoop &loop) const;
};

struct KernelPlan {
  enum class Gangs : std::uint8_t {
    One,
    /// They share out one top-level loop. The last to finish runs what follows it.
    Sharing,
    /// Each runs all the items, and they share out the gang loops in them.
    Redundant,
  };
  Gangs gangs = Gangs::One;
  const CountedLoop *shared = nullptr; ///< The loop of a Sharing kernel.
  Location location;
  /// It starts with the earlier items that have no effect, which each kernel runs again.
  std::vector<const Item *> items;
  /// The values that it uses and does not compute.
  std::vector<llvm::Instruction *> imports;
  /// The values that it leaves in the frame, each with the value whose slot it takes.
  std::vector<std::pair<llvm::Value *, const llvm::Value *>> exports;
  Schedule simt, cpu;
  /// The same, with a SIMT schedule that the host takes where the trip counts suit it.
  std::vector<KernelPlan> alternatives;
};

/// What the host does: it launches a kernel, or runs a counted loop or other control flow around
/// further steps.
struct Step {
  struct Block {
    llvm::BasicBlock *block = nullptr; ///< The header, for a counted loop.
    std::vector<Step> steps{};
    std::map<const llvm::BasicBlock *, std::vector<Step>>
        edges{}; ///< On the way to each successor.
  };
  std::optional<size_t> kernel{};
  const CountedLoop *loop = nullptr;
  std::vector<Step> body{};
  std::vector<Block> blocks{};
};

/// A scalar that the gangs of a Redundant kernel reduce between them, as it ends.
struct GangResult {
  llvm::CallInst *first;  ///< Its Input operation.
  llvm::CallInst *result; ///< Its Result operation.
  Fold fold;
};

/// The kernels that serve under one assumption.
struct Variant {
  Facts *facts = nullptr; ///< Of the version of the nest that it runs.
  Assume assume = Assume::Nothing;
  bool isFallback = false;
  Verdicts verdicts;
  std::vector<KernelPlan> kernels;
  std::vector<Step> steps;
  std::vector<const CountedLoop *> hostLoops;
  std::list<Item> parts; ///< Of the items whose control flow the host runs.
  std::vector<GangResult> gangResults;
  /// Set when each gang has its own copy of the allocas of the region's own scope.
  bool gangsHaveCopies = false;
  /// Set when a gang's variables last from one iteration or gang loop to another.
  bool gangsKeepState = false;
  /// Set when all gang loops must give an iteration of the same number to the same gang.
  bool needsSameGangs = false;
  Tests tests; ///< What the choice of kernels rests on.
  std::map<const llvm::Value *, std::uint64_t> frameOffsets;
  std::uint64_t frameBytes = 0;

  [[nodiscard]] const Verdict &of(const CountedLoop &loop) const { return verdicts.at(&loop); }
  /// Whether `scope` is the region, or a loop whose iterations span several kernels.
  [[nodiscard]] bool isAboveKernels(const CountedLoop *scope) const {
    return !scope || llvm::is_contained(hostLoops, scope);
  }
};

struct Plan {
  /// The host takes this if the pairs `apart` do not overlap and `tests` have no solution.
  Variant best;
  std::vector<std::pair<const Object *, const Object *>> apart;
  Tests tests;
  std::vector<Remark> remarks;
  std::optional<Variant> fallback; ///< Present if there is anything to test.
};

Plan makePlan(Versions &versions);

} // namespace gangway
