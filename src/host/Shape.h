// What a schedule shapes its launch with. All values are computed in the host function.
#pragma once

#include "host/HostEvaluator.h"
#include "host/Mappings.h"
#include "kernel/GangReductions.h"

namespace gangway {

/// The sizes in a gw_launch_request.
struct LaunchShape {
  /// For each axis, as in gw_axis: 0 gangs or threads leaves the choice to the runtime.
  std::array<llvm::Value *, 3> work{}, gangs{}, threads{};
  llvm::Value *blockThreads = nullptr;
  llvm::Value *partialBytes = nullptr, *clearedBytes = nullptr;
  llvm::Value *privateGangBytes = nullptr, *privateThreadBytes = nullptr;
  llvm::Value *rounds = nullptr;
};

/// The lanes or workers that the user asked for, on the construct or on a loop; or null.
llvm::Value *askedFor(const Region &region, const Layout &layout, bool lanes);

/// Whether the launch is large enough to fill the GPU although threads take several iterations.
llvm::Value *emitInterleaves(llvm::IRBuilderBase &builder, Facts &facts, HostEvaluator &host,
                             const Layout &layout);

class ShapeBuilder {
public:
  ShapeBuilder(llvm::IRBuilderBase &builder, HostEvaluator &evaluator, const Mappings &mappings,
               const Variant &variant, const KernelPlan &kernel, const Layout &layout, bool onCpu,
               llvm::Value *interleaves);

  /// The shape that the layout and the user's clauses ask for, given `threads`.
  LaunchShape finish();

  /// How many threads an axis could keep busy, or -1 if the host cannot know.
  llvm::Value *work(unsigned axis);
  llvm::Value *forEachMultiprocessor(std::int64_t count) {
    return evaluator.forEachMultiprocessor(count);
  }
  llvm::Value *blocksToFill(std::int64_t count = 1) { return evaluator.blocksToFill(count); }
  llvm::Value *threadsToFill(std::int64_t count = 1) { return evaluator.threadsToFill(count); }
  llvm::Value *presentBytes(const Capture &capture) { return mappings.presentBytes(capture); }
  /// The size of block to aim for.
  llvm::Value *blockThreads();
  /// The size of one gang's partial results.
  llvm::Value *partialBytes(const GangReductions &reductions);
  /// Of `loop` and those collapsed with it, or null if unknown.
  llvm::Value *iterations(const CountedLoop &loop);
  llvm::Value *trips(const CountedLoop &loop) { return evaluator.mostTrips(loop); }

  llvm::Value *valueOf(const Polynomial &polynomial) { return evaluator.of(polynomial); }
  /// See emitInterleaves.
  llvm::Value *fillsCardInterleaved() { return emitInterleaves(builder, facts, evaluator, layout); }

  llvm::Value *number(std::int64_t value) { return builder.getInt64(value); }
  llvm::Value *min(llvm::Value *first, llvm::Value *second) { return evaluator.min(first, second); }
  llvm::Value *max(llvm::Value *first, llvm::Value *second) { return evaluator.max(first, second); }
  llvm::Value *clamp(llvm::Value *value, llvm::Value *least, llvm::Value *most) {
    return min(max(value, least), most);
  }
  llvm::Value *isAtLeast(llvm::Value *value, std::int64_t least) {
    return builder.CreateICmpSGE(value, number(least));
  }
  llvm::Value *divideUp(llvm::Value *value, llvm::Value *by);
  llvm::Value *powerOfTwoAtLeast(llvm::Value *positive);

  llvm::IRBuilderBase &builder;
  Facts &facts;
  const Region &region;
  const GpuModel &gpu;
  const Variant &variant;
  const KernelPlan &kernel;
  /// Of a block, on each axis. They start as the layout's, with 0 where the runtime may choose.
  std::array<llvm::Value *, 3> threads{};
  /// Whether `num_gangs` holds nothing back, so that the grid is ours to choose.
  llvm::Value *isUnlimited = nullptr;

private:
  llvm::Value *gangsCoverLoop();

  HostEvaluator &evaluator;
  const Mappings &mappings;
  const Layout &layout;
  bool onCpu;
  llvm::Value *interleaves;
};

} // namespace gangway
