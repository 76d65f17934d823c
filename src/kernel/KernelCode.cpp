#include "kernel/KernelCode.h"

#include "abi/gangway_abi.h"
#include "kernel/Emitter.h"
#include "kernel/KernelRecord.h"
#include "markers/Annotations.h"
#include "nest/Operations.h"
#include "plan/KernelPlace.h"
#include "support/ControlFlow.h"
#include "target/DeviceFlags.h"
#include "target/Records.h"
#include "target/emulator/AccessNames.h"

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace gangway {
namespace {

Function *createLike(Function &host, ArrayRef<Type *> parameters, const Twine &name,
                     unsigned line) {
  LLVMContext &context = host.getContext();
  Function *function =
      Function::Create(FunctionType::get(Type::getVoidTy(context), parameters, false),
                       GlobalValue::InternalLinkage, name, host.getParent());
  function->setDoesNotThrow();
  for (const Attribute &attribute : host.getAttributes().getFnAttrs())
    if (attribute.isStringAttribute() && !attribute.getKindAsString().contains("gangway"))
      function->addFnAttr(attribute);
  if (DISubprogram *outer = host.getSubprogram()) {
    DIBuilder debug(*host.getParent(), false, outer->getUnit());
    function->setSubprogram(debug.createFunction(
        outer->getFile(), outer->getName(), function->getName(), outer->getFile(), line,
        debug.createSubroutineType(debug.getOrCreateTypeArray({})), line, DINode::FlagArtificial,
        DISubprogram::SPFlagDefinition | DISubprogram::SPFlagLocalToUnit));
    debug.finalizeSubprogram(function->getSubprogram());
  }
  return function;
}

constexpr std::array headerFields{Input::Kind::Partials, Input::Kind::Ticket, Input::Kind::Privates,
                                  Input::Kind::Running, Input::Kind::Self};

/// The inputs that the functions of a kernel read, laid out as a C structure.
class Parameters {
public:
  Parameters(const Module &module, const InputTable &table, ArrayRef<Function *> functions)
      : module(module), table(table) {
    Type *pointer = PointerType::getUnqual(module.getContext());
    for (const Input::Kind kind : headerFields)
      inputs.push_back({kind, pointer});
    for (Function *function : functions)
      if (function)
        for (const CallInst *call : operationsIn(*function, Operation::Input))
          if (!is_contained(inputs, *table.inputOf(call)))
            inputs.push_back(*table.inputOf(call));
    layOut();
    if (direct == inputs.size())
      return;
    // What changes from launch to launch must stay in the launch.
    std::partition(inputs.begin() + headerFields.size(), inputs.end(),
                   [](const Input &each) { return each.changesBetweenLaunches(); });
    inputs.insert(inputs.begin() + headerFields.size(), {Input::Kind::Overflow, pointer});
    layOut();
  }

  /// Replaces the Input operations of `function`, given how to read a direct parameter.
  void bind(Function &function, function_ref<Value *(IRBuilderBase &, size_t)> read) const {
    IRBuilder<> builder(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    Values values(map_range(seq(direct), [&](size_t index) { return read(builder, index); }));
    values.resize(inputs.size());
    for (CallInst *call : operationsIn(function, Operation::Input)) {
      const size_t index = find(inputs, *table.inputOf(call)) - inputs.begin();
      Value *value = values[index];
      if (!value) {
        builder.SetInsertPoint(call);
        LoadInst *load =
            builder.CreateLoad(call->getType(), offsetBy(builder, values[headerFields.size()],
                                                         offsets[index] - directBytes));
        load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(call->getContext(), {}));
        value = load;
      }
      call->replaceAllUsesWith(value);
      call->eraseFromParent();
    }
  }

  std::vector<Input> inputs;
  std::vector<std::uint64_t> offsets;
  size_t direct = 0; ///< How many are passed in the launch itself.
  std::uint64_t directBytes = 0, allBytes = 0;

private:
  /// What every driver takes.
  static constexpr std::uint64_t largestLaunch = 4096;

  void layOut() {
    const DataLayout &layout = module.getDataLayout();
    offsets.clear();
    direct = allBytes = 0;
    Align widest;
    for (const Input &input : inputs) {
      const Align alignment = layout.getABITypeAlign(input.type);
      const std::uint64_t bytes = layout.getTypeAllocSize(input.type);
      if (direct == offsets.size() && alignTo(allBytes, alignment) + bytes <= largestLaunch) {
        ++direct;
        widest = std::max(widest, alignment);
        directBytes = alignTo(alignTo(allBytes, alignment) + bytes, widest);
      } else {
        allBytes = std::max(allBytes, directBytes = largestLaunch);
      }
      offsets.push_back(alignTo(allBytes, alignment));
      allBytes = offsets.back() + bytes;
    }
    allBytes = std::max(allBytes, directBytes);
  }

  const Module &module;
  const InputTable &table;
};

/// Whether the region has code that only a device has.
bool needsDevice(const Region &region) {
  return any_of(instructions(*region.function), [](const Instruction &instruction) {
    const auto *call = dyn_cast<CallBase>(&instruction);
    const Function *callee = call ? call->getCalledFunction() : nullptr;
    return callee && (isDeviceOnly(*callee) || callee->getName().starts_with("gw_simt_"));
  });
}

/// A wavefront, a boundary or a list is one loop, perhaps around a few components.
bool mayBeSmall(const Layout &layout) {
  constexpr std::int64_t mostComponents = 32;
  return count_if(layout.loops, [](const auto &each) {
           const auto *trips = dyn_cast<ConstantInt>(each.first->trips);
           return (!each.second.spread.empty() || each.second.isCollapsed) &&
                  !(trips && trips->getSExtValue() <= mostComponents);
         }) == 1;
}

void leaveUnoptimised(Function &function) {
  function.addFnAttr(Attribute::NoInline);
  function.addFnAttr(Attribute::OptimizeNone);
}

/// Otherwise only a program that asks for a device that it was not built for runs it there.
bool isMeantForCpu(const Construct &construct, const PipelineOptions &options) {
  return (options.targets & (GW_TARGET_HOST | GW_TARGET_MULTICORE)) || options.compares ||
         construct.condition || construct.self;
}

/// A fallback seldom runs, and past this size it would take many seconds to compile.
constexpr unsigned largestEagerFallback = 10000;

/// The CPU's code is not optimised, and the GPU's is left for the driver to assemble on first use.
void spareFallback(Function *cpu, Function *simt) {
  if (cpu && cpu->getInstructionCount() > largestEagerFallback)
    leaveUnoptimised(*cpu);
  if (simt && simt->getInstructionCount() > largestEagerFallback)
    simt->addFnAttr(Attribute::Cold);
}

} // namespace

KernelCode makeKernelCode(const Variant &variant, const KernelPlan &kernel,
                          const Schedule &schedule, const PipelineOptions &options) {
  const Region &region = variant.facts->nest.region;
  Function &host = region.construct.host();
  Module &module = *host.getParent();
  Type *pointer = PointerType::getUnqual(module.getContext());
  const Location place = placeOf(variant, kernel);
  const unsigned line = place.line;
  const std::string stem = region.construct.routine + "_" + std::to_string(line);

  Function *cpu = nullptr;
  Function *simt = nullptr;
  const bool isSpecial = &schedule != kernel.simt.get();
  InputTable table;
  // The runtime compares only kernels that have code for the CPU.
  if (!needsDevice(region) && !variant.isFused && (!isSpecial || options.compares)) {
    cpu = createLike(host, {pointer, pointer, pointer}, stem + "_cpu", line);
    kernel.cpu->emit({variant, kernel, kernel.cpu->layout, true, *cpu, table});
  }
  if (options.targets & (GW_TARGET_GPU | GW_TARGET_EMU)) {
    simt = createLike(host, {}, "", line);
    schedule.emit({variant, kernel, schedule.layout, false, *simt, table});
  }
  if (variant.isFallback)
    spareFallback(cpu, simt);
  if (cpu && !isMeantForCpu(region.construct, options))
    leaveUnoptimised(*cpu);

  const Parameters parameters(module, table, {simt, cpu});
  if (cpu)
    parameters.bind(*cpu, [&](IRBuilderBase &builder, size_t index) {
      return builder.CreateLoad(parameters.inputs[index].type,
                                offsetBy(builder, cpu->getArg(0), parameters.offsets[index]));
    });
  std::uint64_t id = kernelId(options.unitId, cpu ? cpu->getName() : stem);
  if (simt) {
    const bool isFused =
        variant.isMoved || (kernel.shared && hasTag(kernel.shared->counter, tags::fused));
    const std::string name = stem + (isFused ? "_gpu_fused" : "_gpu") +
                             (variant.isFallback ? "_fallback"
                              : isSpecial        ? "_" + schedule.name()
                                                 : "");
    const SmallVector<Type *> types(
        map_range(ArrayRef(parameters.inputs).take_front(parameters.direct),
                  [](const Input &each) { return each.type; }));
    Function *entry = Function::Create(FunctionType::get(simt->getReturnType(), types, false),
                                       GlobalValue::InternalLinkage, name, module);
    entry->copyAttributesFrom(simt);
    entry->setSubprogram(simt->getSubprogram());
    entry->splice(entry->begin(), simt);
    simt->eraseFromParent();
    parameters.bind(*entry, [&](IRBuilderBase &, size_t index) { return entry->getArg(index); });
    for (const auto [argument, input] : zip(entry->args(), parameters.inputs))
      if (input.capture && input.type->isPointerTy())
        argument.setName(input.capture->variable.name + parameterSuffix);
    id = kernelId(options.unitId, entry->getName());
    if (!isSpecial && !variant.isFallback && mayBeSmall(schedule.layout))
      entry->addFnAttr(mayBeSmallKey);
    markDeviceOnly(*entry);
    markKernel(*entry, {id, name, place, schedule.maxThreads(region), true});
  }

  KernelCode code;
  code.parameterBytes = parameters.directBytes;
  code.allBytes = parameters.allBytes;
  for (size_t index = headerFields.size(); index < parameters.inputs.size(); ++index)
    code.parameters.emplace_back(parameters.inputs[index], parameters.offsets[index]);
  code.record = kernelRecord(module, siteConstant(module, place, region.construct.routine), id,
                             code.parameterBytes, cpu);
  return code;
}

} // namespace gangway
