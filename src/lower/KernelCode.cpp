#include "lower/KernelCode.h"

#include "abi/gangway_abi.h"
#include "lower/Emitter.h"
#include "lower/KernelRecord.h"
#include "markers/Annotations.h"
#include "nest/Operations.h"
#include "simt/Control.h"
#include "target/Records.h"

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

/// Whether the region has code that only a device has.
bool needsDevice(const Region &region) {
  return any_of(instructions(*region.function), [](const Instruction &instruction) {
    const auto *call = dyn_cast<CallBase>(&instruction);
    const Function *callee = call ? call->getCalledFunction() : nullptr;
    return callee && (isDeviceOnly(*callee) || callee->getName().starts_with("gw_simt_"));
  });
}

} // namespace

KernelCode makeKernelCode(Facts &facts, const Variant &variant, const KernelPlan &kernel,
                          unsigned maxThreads, const LowerOptions &options) {
  Region &region = facts.nest.region;
  Function &host = *region.marker.call->getFunction();
  Module &module = *host.getParent();
  Type *pointer = PointerType::getUnqual(module.getContext());
  const unsigned line = kernel.location.line;
  const std::string stem = region.directive().function + "_" + std::to_string(line);

  Function *cpu = nullptr;
  Function *simt = nullptr;
  if (!needsDevice(region)) {
    cpu = createLike(host, {pointer, pointer, pointer}, stem + "_cpu", line);
    emitKernel(facts, variant, kernel, true, *cpu);
  }
  if (options.targets & (GW_TARGET_GPU | GW_TARGET_EMU)) {
    simt = createLike(host, {}, "", line);
    emitKernel(facts, variant, kernel, false, *simt);
  }

  std::vector<Input> inputs;
  for (const Input::Kind kind : {Input::Kind::Partials, Input::Kind::Ticket, Input::Kind::Privates})
    inputs.push_back({kind, pointer});
  const size_t headerFields = inputs.size();
  for (Function *function : {simt, cpu})
    if (function)
      for (const CallInst *call : operationsIn(*function, Operation::Input))
        if (!is_contained(inputs, *region.inputOf(call)))
          inputs.push_back(*region.inputOf(call));
  const SmallVector<Type *> types(map_range(inputs, [](const Input &each) { return each.type; }));
  const StructLayout &layout =
      *module.getDataLayout().getStructLayout(StructType::get(module.getContext(), types));
  const auto bind = [&](Function &function, function_ref<Value *(size_t)> parameter) {
    for (CallInst *call : operationsIn(function, Operation::Input)) {
      call->replaceAllUsesWith(parameter(find(inputs, *region.inputOf(call)) - inputs.begin()));
      call->eraseFromParent();
    }
  };

  if (cpu) {
    IRBuilder<> builder(&*cpu->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    const Values loaded(map_range(seq(types.size()), [&](size_t index) {
      return builder.CreateLoad(types[index],
                                offsetBy(builder, cpu->getArg(0), layout.getElementOffset(index)));
    }));
    bind(*cpu, [&](size_t index) { return loaded[index]; });
  }
  std::uint64_t id = kernelId(options.unitId, cpu ? cpu->getName() : stem);
  if (simt) {
    Function *entry = Function::Create(FunctionType::get(simt->getReturnType(), types, false),
                                       GlobalValue::InternalLinkage, stem + "_gpu", module);
    entry->copyAttributesFrom(simt);
    entry->setSubprogram(simt->getSubprogram());
    entry->splice(entry->begin(), simt);
    simt->eraseFromParent();
    bind(*entry, [&](size_t index) { return entry->getArg(index); });
    id = kernelId(options.unitId, entry->getName());
    markDeviceOnly(*entry);
    markKernel(*entry, {id, stem + "_gpu", kernel.location, maxThreads});
  }

  KernelCode code;
  code.parameterBytes = layout.getSizeInBytes();
  for (size_t index = headerFields; index < inputs.size(); ++index)
    code.parameters.emplace_back(inputs[index], layout.getElementOffset(index));
  code.record =
      kernelRecord(module, siteConstant(module, kernel.location, region.directive().function), id,
                   code.parameterBytes, cpu);
  return code;
}

} // namespace gangway
