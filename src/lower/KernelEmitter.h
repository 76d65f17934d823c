// The state behind emitKernel. EmitCode.cpp copies instructions and control flow, and EmitLoops.cpp
// carries out the schedule, with EmitChunks.cpp, EmitCollapsed.cpp, EmitTiles.cpp, EmitStrips.cpp,
// EmitSimd.cpp and EmitExtrema.cpp.
#pragma once

#include "lower/AccessHints.h"
#include "lower/DebugVariables.h"
#include "simt/BlockTally.h"
#include "simt/TeamReductions.h"

namespace gangway {

/// What the region's values have become, in one of the iterations that a thread runs at once.
struct Copy {
  llvm::DenseMap<const llvm::Value *, llvm::Value *> values;
  /// Counters that are a constant past another value.
  llvm::DenseMap<const llvm::Value *, std::pair<llvm::Value *, std::int64_t>> shifted;

  /// Values that another thread has computed.
  llvm::DenseMap<const llvm::Value *, llvm::Value *> given;
  bool isInterleaved = false;

  llvm::Value *operator[](llvm::Value *value) const {
    if (!llvm::isa<llvm::Instruction>(value))
      return value;
    llvm::Value *made = values.lookup(value);
    if (!made)
      internalError("'" + value->getName() + "' is used in a kernel that does not compute it");
    return made;
  }
};
using Copies = llvm::ArrayRef<Copy *>;

class Emitter {
public:
  Emitter(Facts &facts, const Variant &variant, const KernelPlan &kernel, bool onCpu,
          llvm::Function &into)
      : facts(facts), nest(facts.nest), region(nest.region), variant(variant), kernel(kernel),
        schedule(onCpu ? kernel.cpu : kernel.simt), onCpu(onCpu), into(into),
        builder(llvm::BasicBlock::Create(into.getContext(), "entry", &into)),
        threads(onCpu ? Threads(builder, into.getArg(1), into.getArg(2))
                      : Threads(builder, schedule.threadAxes)),
        hints(facts, variant, kernel) {}

  void run();

private:
  llvm::Value *read(Input::Kind kind, llvm::Value *value = nullptr);
  llvm::Value *compute(const Polynomial &polynomial);
  void locate(const llvm::Instruction &original);
  void allocatePrivates();

  void emitItems(llvm::ArrayRef<Item> items, Copies copies, Axes team);
  void emitItem(const Item &item, Copies copies, Axes team);
  void emitFlow(const Item &item, Copy &copy, Axes team);
  void emitInstruction(llvm::Instruction &original, Copy &copy, Axes team);
  bool emitOperation(llvm::CallInst &call, Copy &copy, Axes team);
  llvm::Value *emitInput(const llvm::CallInst &call);
  void storeResult(const llvm::CallInst &result, llvm::Value *value);
  llvm::Instruction *clone(llvm::Instruction &original, Copy &copy);
  llvm::Value *emitExtremum(const llvm::Instruction &original, const Copy &copy);
  llvm::Value *withoutNaN(Fold fold, llvm::Value *value);
  void widen(const llvm::Instruction &original, const Copy &copy, llvm::Instruction &made) const;
  void emitEffect(llvm::Instruction &original, Copy &copy);
  llvm::Value *computedAddress(const llvm::Instruction &original, const Copy &copy);

  void emitLoop(const CountedLoop &loop, Copies copies, Axes team);
  llvm::Value *tripsOf(const CountedLoop &loop, const Copy &copy);
  llvm::Value *emitAhead(llvm::Value *value, const CountedLoop &loop, Copy &copy);
  llvm::Value *iterationsOf(const CountedLoop &loop, const Copy &copy);
  Values iterateInChunks(const CountedLoop &loop, Copies copies, Axes team, const Values &carried);
  Values countersOf(const CountedLoop &loop, llvm::Value *index);
  bool canRunOnce() const;
  Values iterateOnceIfCovered(const CountedLoop &loop, Copies copies, Axes team,
                              const Values &carried);
  Values emitRounds(const Steps &steps, const Values &carried,
                    llvm::function_ref<Values(llvm::Value *, const Values &)> body);
  Values iterate(const CountedLoop &loop, Copies copies, Axes team, const Values &carried);
  Values writeOut(const CountedLoop &loop, Copies copies, Axes team, Values carried);
  llvm::Value *misalignmentOf(const CountedLoop &loop, Copy first, llvm::Value *mask);
  llvm::Value *rotateToAlign(const CountedLoop &loop, const Copy &copy, const Steps &steps);
  void emitAlignedRows(const CountedLoop &lanes, Copies copies, Axes team);
  Values iterateInterleaved(const CountedLoop &loop, Copies copies, Axes team,
                            const Values &carried);
  Values emitTogether(const CountedLoop &loop, Copies copies, Axes team, const Values &indices,
                      llvm::Value *end, const Values &carried);
  Values emitIteration(const CountedLoop &loop, Copies copies, Axes team, llvm::Value *index,
                       const Values &carried);
  Values emitBody(const CountedLoop &loop, Copies copies, Axes team, const Values &carried);
  Values finishLoop(const CountedLoop &loop, const Copy &copy, Axes team, const Values &before,
                    Values after);
  class Tile;
  void emitTiles(const Tiling &tiling, const Copy &top);
  void emitStrips(const CountedLoop &loop, Copy &copy, const Steps &steps);
  Values iterateInSimd(const CountedLoop &loop, Copy &copy, Axes team, const Values &carried);
  [[nodiscard]] bool isInSimd(const llvm::Instruction &original) const;
  llvm::Value *emitWideSubscript(llvm::Instruction &original, const Copy &copy);
  /// Returns the loop's property. Its accesses must then pass through `inSimdLoop`.
  llvm::Metadata *startSimdLoop();
  llvm::Instruction *inSimdLoop(llvm::Instruction *access) const;
  void finishRedundantKernel(const Copy &top);
  std::vector<ArrayCopy> arrayCopies(llvm::ArrayRef<llvm::CallInst *> reductions,
                                     const Copy &copy) const;

  Facts &facts;
  const Nest &nest;
  Region &region;
  const Variant &variant;
  const KernelPlan &kernel;
  const Schedule &schedule;
  bool onCpu;
  llvm::Function &into;
  llvm::IRBuilder<> builder;
  Threads threads;
  AccessHints hints;

  llvm::DenseMap<const llvm::Value *, llvm::Value *>
      privates;                                       ///< Null for those on a growing stack.
  llvm::DenseMap<const Object *, BlockTally> tallies; ///< While the shared loop is emitted.
  /// What is known of the version of the band that is being emitted.
  enum class Rounds : std::uint8_t { Any, One, Plain } rounds = Rounds::Any;
  /// The trip counts of fused loops, as they were found before the first of them.
  llvm::DenseMap<const CountedLoop *, llvm::Value *> fusedTrips;
  bool stackGrows = false;
  llvm::DenseMap<const llvm::Instruction *, const Carried *> reorderable;
  llvm::DenseMap<const llvm::Value *, llvm::Value *> firstValues; ///< Of the gang results.
  llvm::DenseMap<const llvm::MDNode *, llvm::MDNode *> locations;
  DebugVariables shown{builder, nest, locations};
  llvm::MDNode *accessGroup = nullptr; ///< Of the SIMD loop being emitted.
  bool isScalarVersion = false;        ///< In the version of a SIMD loop for what does not suit it.
};

} // namespace gangway
