#include "target/nvptx/Gpu.h"

#include "target/Passes.h"
#include "target/nvptx/Steps.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <map>

extern "C" {
void LLVMInitializeNVPTXTargetInfo();
void LLVMInitializeNVPTXTarget();
void LLVMInitializeNVPTXTargetMC();
void LLVMInitializeNVPTXAsmPrinter();
}

using namespace llvm;

namespace gangway {
namespace {

/// The capabilities at which our PTX gains something: stacks that grow, atomic sums of doubles,
/// and scoped loads and stores. Later cards take the last one's PTX.
constexpr std::array<unsigned, 5> ptxLevels{35, 52, 60, 70, 80};
/// The newest PTX that driver 470 reads.
constexpr StringLiteral ptxVersion = "+ptx74";

/// Run while the maths is still made of intrinsics, which LLVM can fold, share and hoist.
constexpr StringLiteral beforeMaths =
    "function(instcombine<no-verify-fixpoint>,early-cse<memssa>,loop-mssa(licm))";

std::unique_ptr<TargetMachine> machineFor(unsigned level, const GpuOptions &options) {
  LLVMInitializeNVPTXTargetInfo();
  LLVMInitializeNVPTXTarget();
  LLVMInitializeNVPTXTargetMC();
  LLVMInitializeNVPTXAsmPrinter();
  TargetOptions settings;
  settings.AllowFPOpFusion = options.contract ? FPOpFusion::Fast : FPOpFusion::Strict;
  return createMachine("nvptx64-nvidia-cuda", "sm_" + utostr(level), ptxVersion, settings,
                       CodeGenOptLevel::Aggressive);
}

unsigned oldestLevel(const Module &module) {
  const auto growsStack = [](const Instruction &instruction) {
    const auto *variable = dyn_cast<AllocaInst>(&instruction);
    const auto *call = dyn_cast<CallInst>(&instruction);
    return variable ? !variable->isStaticAlloca()
                    : call && call->getIntrinsicID() == Intrinsic::stacksave;
  };
  return ptxLevels[any_of(module,
                          [&](auto &each) { return any_of(instructions(each), growsStack); })];
}

unsigned levelFor(unsigned capability) {
  return *std::prev(upper_bound(ptxLevels, std::max(capability, ptxLevels[0])));
}

std::vector<unsigned> chosenCapabilities(const GpuOptions &options) {
  std::vector<unsigned> chosen =
      options.capabilities.empty() ? presentCapabilities() : options.capabilities;
  if (chosen.empty())
    chosen = {80, 90};
  sort(chosen);
  chosen.erase(unique(chosen), chosen.end());
  return chosen;
}

template <typename Content>
void keep(const GpuOptions &options, const Twine &suffix, const Content &content,
          Diagnostics &diagnostics) {
  if (options.keepStem.empty())
    return;
  if (Error error = writeToOutput((options.keepStem + suffix).str(), [&](raw_ostream &out) {
        out << content;
        return Error::success();
      }))
    diagnostics.error({}, "cannot write " + toString(std::move(error)));
}

std::unique_ptr<Module> optimised(const DeviceProgram &program, const GpuOptions &options,
                                  Diagnostics &diagnostics) {
  const std::unique_ptr<TargetMachine> machine = machineFor(ptxLevels.back(), options);
  std::unique_ptr<Module> module = CloneModule(*program.module);
  module->setTargetTriple(machine->getTargetTriple());
  module->setDataLayout(machine->createDataLayout());
  nvptx::retarget(*module, program, options);
  runPipeline(*module, beforeMaths, machine.get());
  if (!nvptx::linkMaths(*module, options, diagnostics))
    return nullptr;
  runPipeline(*module, "default<O3>", machine.get());
  nvptx::markGlobalPointers(*module);
  keep(options, ".gpu.ll", *module, diagnostics);
  return module;
}

} // namespace

bool compileForGpu(const DeviceProgram &program, const GpuOptions &options,
                   std::vector<GpuCode> &code, Diagnostics &diagnostics) {
  if (!options.toolkit) {
    diagnostics.error({}, "GPU code needs ptxas and libdevice from NVIDIA's CUDA toolkit, and none "
                          "was found; set CUDA_HOME, or build with -acc=multicore or -acc=emu");
    return false;
  }
  const std::unique_ptr<Module> module = optimised(program, options, diagnostics);
  if (!module)
    return false;

  std::map<unsigned, SmallString<0>> ptx;
  const auto ptxFor = [&](unsigned level) -> StringRef {
    if (!ptx.contains(level))
      ptx[level] = generateCode(*CloneModule(*module), *machineFor(level, options),
                                CodeGenFileType::AssemblyFile);
    return ptx[level];
  };
  const unsigned oldest = oldestLevel(*module);
  ptxFor(oldest);
  keep(options, ".ptx", ptxFor(ptxLevels.back()), diagnostics);
  std::vector<nvptx::Assembly> assemblies;
  for (const unsigned capability : chosenCapabilities(options))
    if (capability >= oldest)
      assemblies.push_back({capability, ptxFor(levelFor(capability)), {}});
  if (diagnostics.errorCount() || !nvptx::assemble(assemblies, options, diagnostics))
    return false;

  for (const nvptx::Assembly &assembly : assemblies) {
    if (assembly.cubin.empty())
      continue;
    keep(options, ".cc" + Twine(assembly.capability) + ".cubin", assembly.cubin, diagnostics);
    code.push_back({GW_CODE_CUBIN, assembly.capability, assembly.cubin});
  }
  for (const auto &[level, text] : ptx)
    code.push_back({GW_CODE_PTX, level, text.str().str()});
  return diagnostics.errorCount() == 0;
}

} // namespace gangway
