// The order of our steps among Flang's passes.
#include "frontend/fortran/ir/Cuda.h"
#include "frontend/fortran/ir/Dispatch.h"
#include "frontend/fortran/ir/InitialValues.h"
#include "frontend/fortran/ir/Steps.h"

#include <flang/Optimizer/HLFIR/Passes.h>
#include <flang/Optimizer/Passes/Pipelines.h>
#include <flang/Optimizer/Support/InitFIR.h>

using namespace mlir;

namespace gangway::fortran {
namespace {

constexpr std::size_t mostElementsOnStack = std::size_t{1} << 17U;

void addCleanUp(OpPassManager &passes) {
  GreedyRewriteConfig config;
  config.setRegionSimplificationLevel(GreedySimplifyRegionLevel::Disabled);
  passes.addPass(createCanonicalizerPass(config));
  passes.addPass(createCSEPass());
}

/// Flang 22 inlines CSHIFT and EOSHIFT as if every array started at 1, so they get one that does.
void dropBoundsOfShifts(Unit &unit) {
  unit.module.walk([](Operation *op) {
    if (!isa<hlfir::CShiftOp, hlfir::EOShiftOp>(op))
      return;
    const hlfir::Entity array(op->getOperand(0));
    const auto type = dyn_cast<fir::BaseBoxType>(array.getType());
    if (!type || !array.mayHaveNonDefaultLowerBounds())
      return;
    OpBuilder builder(op);
    op->setOperand(
        0, fir::ReboxOp::create(builder, op->getLoc(),
                                type.getBoxTypeWithNewAttr(fir::BaseBoxType::Attribute::None),
                                array, Value(), Value()));
  });
}

/// Flang gives included text the places of its INCLUDE lines too, which LLVM would merge to line 0.
/// A procedure has one file there, so this keeps the innermost place that is in it.
void chooseIncludedLines(Unit &unit) {
  const auto fileOf = [](mlir::Location loc) {
    const auto place = loc->findInstanceOf<FileLineColLoc>();
    return place ? place.getFilename() : StringAttr();
  };
  for (auto function : unit.module.getOps<func::FuncOp>())
    function.walk([&](Operation *op) {
      const auto places = dyn_cast<FusedLoc>(op->getLoc());
      if (!places || !isa_and_nonnull<fir::LocationKindArrayAttr>(places.getMetadata()))
        return;
      for (const mlir::Location place : llvm::reverse(places.getLocations()))
        if (fileOf(place) == fileOf(function.getLoc()))
          op->setLoc(place);
    });
}

/// Flang inlines array expressions only when it optimises; device code always needs it.
void addInlining(PassManager &passes) {
  OpPassManager &function = passes.nest<func::FuncOp>();
  addCleanUp(function);
  function.addPass(hlfir::createSimplifyHLFIRIntrinsics());
  function.addPass(hlfir::createInlineElementals());
  addCleanUp(function);
  function.addPass(hlfir::createSimplifyHLFIRIntrinsics({.allowNewSideEffects = true}));
  function.addPass(hlfir::createInlineElementals());
  function.addPass(hlfir::createPropagateFortranVariableAttributes());
  function.addPass(hlfir::createOptimizedBufferization());
  function.addPass(hlfir::createInlineHLFIRAssign());
}

void addBufferisation(PassManager &passes) {
  passes.addPass(hlfir::createLowerHLFIRIntrinsics());
  passes.addPass(hlfir::createBufferizeHLFIR());
  passes.addNestedPass<func::FuncOp>(hlfir::createInlineHLFIRAssign());
}

void runPasses(Unit &unit, llvm::function_ref<void(PassManager &)> add) {
  auto passes = PassManager::on<ModuleOp>(unit.module.getContext(), PassManager::Nesting::Implicit);
  add(passes);
  if (failed(passes.run(unit.module)))
    internalError("a pass of Flang failed");
}

} // namespace

std::unique_ptr<MLIRContext> createContext() {
  // Programs count on the vendor's static storage for big local arrays; the heap serves as well.
  arrayStackAllocationThreshold = mostElementsOnStack;
  auto context = std::make_unique<MLIRContext>(MLIRContext::Threading::DISABLED);
  fir::support::loadDialects(*context);
  registerGatheredElements(*context);
  fir::support::registerLLVMTranslation(*context);
  DialectRegistry registry;
  fir::acc::registerOpenACCExtensions(registry);
  fir::omp::registerOpenMPExtensions(registry);
  context->appendDialectRegistry(registry);
  return context;
}

void prepareOpenMp(Unit &unit) {
  if (unit.diagnostics.errorCount() == 0) {
    applyDefaults(unit);
    applyMappers(unit);
  }
  runPasses(unit, [](PassManager &passes) { fir::createOpenMPFIRPassPipeline(passes, {}); });
}

bool lowerToFir(Unit &unit, bool dump) {
  if (dump)
    unit.module.dump();
  checkBranches(unit);
  checkCalls(unit);
  if (unit.diagnostics.errorCount())
    return false;
  for (const auto step : {dropNestedOffloads, checkLevels, adaptLibraryCalls, settleUnsetScalars,
                          checkSubscripts, dropBoundsOfShifts, copyOwnedValues, followLifetimes,
                          moveAutomaticArraysToHeap, dropInitialZeros})
    step(unit);
  // Under OpenACC, any procedure may be called from another file's device code.
  if (!unit.openAcc && !unit.cuda && unit.findMarkers().empty())
    return unit.diagnostics.errorCount() == 0;
  lowerDispatch(unit);
  for (const auto step :
       {noteBlockVariables, markAtomics, lowerCuda, copyPrivateObjects, expandObjects,
        prepareDeviceCode, settlePrivates, liftComponents, inlineInitialisation, expandIntrinsics,
        prepareOrderedAssignments, copySharedCommonBlocks, isolateRegions, dropCudaAttributes}) {
    step(unit);
    if (unit.diagnostics.errorCount())
      return false;
  }
  runPasses(unit, addInlining);
  lowerOrderedAssignments(unit, [&] {
    runPasses(unit, [](PassManager &passes) {
      passes.addPass(hlfir::createLowerHLFIROrderedAssignments());
    });
  });
  runPasses(unit, addBufferisation);
  expandObjects(unit);
  inlineInitialisation(unit);
  inlineAssignments(unit);
  copyPlainRecords(unit);
  runPasses(unit, [](PassManager &passes) { passes.addPass(hlfir::createConvertHLFIRtoFIR()); });
  bindRegionVariables(unit);
  alignCopies(unit);
  stackTemporaries(unit);
  chooseIncludedLines(unit);
  if (dump)
    unit.module.dump();
  return true;
}

} // namespace gangway::fortran
