#include "driver/ShapeAdapters.h"

#include "driver/Backend.h"
#include "machine/Architecture.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace gangway::driver {
namespace {

constexpr StringLiteral ownFlag = "-Wl,--undefined=gw_data_of_descriptor";

/// A variadic tail call leaves the later arguments and the result as they are, whatever their
/// types.
void addAdapter(Module &module, const std::string &symbol, ArrayRef<unsigned> positions) {
  IRBuilder<> builder(module.getContext());
  Type *pointer = builder.getPtrTy();
  FunctionType *type = FunctionType::get(builder.getVoidTy(),
                                         SmallVector<Type *>(positions.back() + 1, pointer), true);
  Function *adapter = Function::Create(type, Function::ExternalLinkage, "__wrap_" + symbol, module);
  adapter->addFnAttr("thunk");
  adapter->setUWTableKind(UWTableKind::Default);
  builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", adapter));
  const FunctionCallee dataOf =
      module.getOrInsertFunction("gw_data_of_descriptor", pointer, pointer, pointer);
  Value *name = builder.CreateGlobalString(StringRef(symbol).rtrim('_'));
  SmallVector<Value *> arguments(make_pointer_range(adapter->args()));
  for (const unsigned position : positions)
    arguments[position] = builder.CreateCall(dataOf, {arguments[position], name});
  builder.CreateCall(module.getOrInsertFunction("__real_" + symbol, type), arguments)
      ->setTailCallKind(CallInst::TCK_MustTail);
  builder.CreateRetVoid();
}

} // namespace

bool addShapeAdapters(Arguments &inputs, const ShapeMismatches &mismatches, Workspace &workspace) {
  LLVMContext context;
  Module module("adapters", context);
  module.setTargetTriple(Triple(hostArchitecture().triple.str()));
  module.setPICLevel(PICLevel::BigPIC);
  for (const auto &[symbol, positions] : mismatches) {
    addAdapter(module, symbol, positions);
    append_range(inputs, Arguments{"-Xlinker", "--wrap=" + symbol});
  }
  inputs.emplace_back(ownFlag);
  const std::optional<std::string> path = workspace.temporary("adapters", "obj");
  if (!path)
    return false;
  // It comes first, so that it takes its procedures from any archive.
  inputs.insert(inputs.begin(), *path);
  return workspace.write(*path, generateHostCode(module, workspace.options, Format::Object, false));
}

bool hasShapeAdapters(const Arguments &inputs) { return is_contained(inputs, ownFlag); }

} // namespace gangway::driver
