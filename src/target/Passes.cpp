#include "target/Passes.h"

#include "support/Diagnostics.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Target/TargetMachine.h>

using namespace llvm;

namespace gangway {

void reportErrorsTo(Diagnostics &diagnostics, LLVMContext &context) {
  const auto report = [](const DiagnosticInfo *info, void *erased) {
    if (info->getSeverity() != DS_Error)
      return;
    std::string text;
    raw_string_ostream out(text);
    DiagnosticPrinterRawOStream printer(out);
    info->print(printer);
    static_cast<Diagnostics *>(erased)->error({}, "the device code cannot be compiled: " + text);
  };
  context.setDiagnosticHandlerCallBack(report, &diagnostics);
}

std::unique_ptr<TargetMachine> createMachine(StringRef triple, StringRef processor,
                                             StringRef features, const TargetOptions &options,
                                             CodeGenOptLevel level) {
  std::string problem;
  const Target *target = TargetRegistry::lookupTarget(Triple(triple), problem);
  if (!target)
    internalError(problem);
  return std::unique_ptr<TargetMachine>(target->createTargetMachine(
      Triple(triple), processor, features, options, Reloc::PIC_, std::nullopt, level));
}

void runPipeline(Module &module, StringRef pipeline, TargetMachine *machine) {
  PipelineTuningOptions tuning;
  tuning.LoopVectorization = tuning.LoopInterleaving = tuning.SLPVectorization = false;
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
  PassBuilder builder(machine, tuning);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);
  ModulePassManager passes;
  if (Error error = builder.parsePassPipeline(passes, pipeline))
    internalError(toString(std::move(error)));
  passes.run(module, modules);
}

void cutLongBlocks(Module &module, std::size_t longest) {
  constexpr std::size_t piece = 400;
  for (Function &function : module) {
    for (BasicBlock &block : make_early_inc_range(function)) {
      // Variables of fixed size must stay in the first block, and a tail call with its return.
      if (block.size() <= longest || block.getTerminatingMustTailCall())
        continue;
      SmallVector<Instruction *> cuts;
      for (const auto [index, instruction] : enumerate(block))
        if (isa<AllocaInst, PHINode, LandingPadInst>(instruction))
          cuts.clear();
        else if (index > 0 && index % piece == 0)
          cuts.push_back(&instruction);
      // A block whose address is taken is not joined to the one before.
      for (Instruction *cut : reverse(cuts))
        BlockAddress::get(block.splitBasicBlock(cut));
    }
  }
}

SmallString<0> generateCode(Module &module, TargetMachine &machine, CodeGenFileType type) {
  if (verifyModule(module, &errs()))
    internalError("the device code is not valid IR");
  SmallString<0> bytes;
  raw_svector_ostream out(bytes);
  legacy::PassManager passes;
  passes.add(new TargetLibraryInfoWrapperPass(module.getTargetTriple()));
  if (machine.addPassesToEmitFile(passes, out, nullptr, type))
    internalError("LLVM cannot generate code for " + module.getTargetTriple().str());
  passes.run(module);
  return bytes;
}

} // namespace gangway
