// How a region will run: its kernels, the schedules of each, and the order of their launches.
// Code generation and -Minfo both read it.
#pragma once

#include "plan/Schedule.h"

#include <list>

namespace gangway {

struct KernelPlan {
  enum class Gangs : std::uint8_t {
    One,
    /// The gangs share out one top-level loop. The last to finish runs what follows it.
    Sharing,
    /// Each gang runs all the items, and they share out the gang loops in them.
    Redundant,
  };
  Gangs gangs = Gangs::One;
  const CountedLoop *shared = nullptr; ///< The loop of a Sharing kernel.
  /// The first loop of a kernel of one gang, if a special schedule can share it out after all.
  const CountedLoop *claimed = nullptr;
  Location location;
  /// What the kernel runs. The list starts with the earlier items that have no effect, which each
  /// kernel runs again.
  std::vector<const Item *> items;
  /// The values that the kernel uses and does not compute.
  std::vector<llvm::Instruction *> imports;
  /// The values that the kernel leaves in the frame, each with the value whose slot it takes.
  std::vector<std::pair<llvm::Value *, const llvm::Value *>> exports;
  /// For the GPU and the emulator. The host takes the first of `special` that suits the run, and
  /// otherwise `simt`.
  Schedules special;
  std::unique_ptr<Schedule> simt, cpu;

  /// Whether a special schedule shares `loop` among gangs.
  [[nodiscard]] bool maySpread(const CountedLoop &loop) const;
};

/// What the host does within a region: it launches a kernel, or runs a counted loop or other
/// control flow around further steps.
struct KernelStep {
  struct Block {
    llvm::BasicBlock *block = nullptr; ///< The header, for a counted loop.
    std::vector<KernelStep> steps{};
    std::map<const llvm::BasicBlock *, std::vector<KernelStep>>
        edges{}; ///< On the way to each successor.
  };
  std::optional<size_t> kernel{};
  const CountedLoop *loop = nullptr;
  std::vector<KernelStep> body{};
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
  bool isOneGang = false; ///< It must not be split, or have several gangs.
  bool isMoved = false;   ///< It runs all the passes of a host loop; see MovedLoop.h.
  bool isFused = false;   ///< It has no code for the CPU.
  Verdicts verdicts;
  std::set<const CountedLoop *> claimed; ///< See ScheduleKind::claims.
  std::vector<KernelPlan> kernels;
  std::vector<KernelStep> steps;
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

  /// What the GPU takes in place of `best`, if `tests` have no solution either and the scratch
  /// `absent` was not on the device before.
  struct Fused {
    Variant variant;
    Tests tests;
    std::vector<const Capture *> absent;
    std::vector<Remark> remarks;

    [[nodiscard]] bool isCertain() const { return tests.empty() && absent.empty(); }
  };
  std::optional<Fused> fused;
};

/// The counted loops of a kernel that no other encloses.
std::vector<const CountedLoop *> topLoops(const KernelPlan &kernel);

/// With `inOneGang`, the best variant is one kernel of one gang, however large its loops are.
Plan makePlan(Versions &versions, ScheduleTable table, bool inOneGang = false);
/// Adds to that plan the variant in which nests are fused, if any can be.
void addFusedVariant(Plan &plan, Versions &versions, ScheduleTable table);

} // namespace gangway
