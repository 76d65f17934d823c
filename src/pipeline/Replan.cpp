#include "pipeline/Replan.h"

#include "abi/gangway_abi.h"
#include "pipeline/Pipeline.h"
#include "region/Directives.h"
#include "target/Passes.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>

using namespace llvm;

namespace gangway {
namespace {

constexpr StringLiteral optionsName = "gangway.options";
constexpr std::array keptOptions{std::pair("legacy", &PipelineOptions::legacy),
                                 std::pair("safePointers", &PipelineOptions::safePointers),
                                 std::pair("findsLoops", &PipelineOptions::findsLoops),
                                 std::pair("fuses", &PipelineOptions::fuses),
                                 std::pair("checksBounds", &PipelineOptions::checksBounds),
                                 std::pair("checksCopies", &PipelineOptions::checksCopies),
                                 std::pair("compares", &PipelineOptions::compares)};

bool reachesAcrossFiles(const Function &function) {
  return function.isDeclaration() ? routineOf(function) && !function.use_empty()
                                  : !function.isDiscardableIfUnused() && holdsOnlyLoops(function);
}

std::unique_ptr<Module> load(const DeviceUnit &unit, LLVMContext &context) {
  Expected<std::unique_ptr<Module>> module =
      parseBitcodeFile(MemoryBufferRef(unit.marked, unit.index.source), context);
  if (!module)
    internalError("an object's marked code is unreadable: " + toString(module.takeError()));
  return std::move(*module);
}

PipelineOptions optionsOf(const DeviceUnit &unit, const Module &module) {
  PipelineOptions options;
  options.targets = unit.targets;
  options.unitId = unit.id;
  const MDNode &set = *module.getNamedMetadata(optionsName)->getOperand(0);
  for (const auto &[name, member] : keptOptions)
    options.*member =
        any_of(set.operands(), [&](const MDOperand &each) { return each.equalsStr(name); });
  return options;
}

} // namespace

std::string keepMarkedCode(Module &module, const PipelineOptions &options) {
  if (!(options.targets & ~GW_TARGET_HOST) || none_of(module, reachesAcrossFiles))
    return "";
  SmallVector<Metadata *> set;
  for (const auto &[name, member] : keptOptions)
    if (options.*member)
      set.push_back(MDString::get(module.getContext(), name));
  NamedMDNode *note = module.getOrInsertNamedMetadata(optionsName);
  note->addOperand(MDNode::get(module.getContext(), set));
  std::string bitcode;
  raw_string_ostream out(bitcode);
  WriteBitcodeToFile(module, out);
  note->eraseFromParent();
  return bitcode;
}

void printPlansAcrossFiles(ArrayRef<DeviceUnit> units, const std::string &stage,
                           Diagnostics &diagnostics) {
  // Each file has given its warnings when it was compiled.
  Diagnostics quiet = diagnostics;
  quiet.hideWarnings();
  for (const DeviceUnit &unit : units) {
    if (!unit.index.hasRegions || unit.marked.empty())
      continue;
    LLVMContext context;
    reportErrorsTo(quiet, context);
    const std::unique_ptr<Module> module = load(unit, context);
    PipelineOptions options = optionsOf(unit, *module);
    options.printAfter = stage;
    auto others = std::make_unique<Module>("others", context);
    for (const DeviceUnit &other : units)
      if (&other != &unit && !other.marked.empty() &&
          Linker::linkModules(*others, load(other, context)))
        return;
    errs() << "; " << unit.index.source << ", planned with the routines of other files\n";
    if (Linker::linkModules(*module, std::move(others), Linker::LinkOnlyNeeded) ||
        !runMiddleEnd(*module, options, quiet))
      return;
  }
}

} // namespace gangway
