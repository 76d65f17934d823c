#include "nest/Region.h"

#include "nest/Operations.h"

#include <llvm/Analysis/ValueTracking.h>

using namespace llvm;

namespace gangway {

std::optional<std::pair<const Value *, std::int64_t>> Capture::placeInStorage() const {
  if (isHandle() || parent || !isMarker(*address))
    return std::nullopt;
  const auto *alias = cast<CallBase>(address);
  std::int64_t offset = 0;
  const Value *storage =
      GetPointerBaseWithConstantOffset(alias->getArgOperand(1), offset, alias->getDataLayout());
  return std::pair(storage, offset);
}

CallInst *InputTable::read(IRBuilderBase &builder, const Input &input) {
  const size_t number = find(inputs, input) - inputs.begin();
  if (number == inputs.size())
    inputs.push_back(input);
  CallInst *call = createOperation(builder, Operation::Input, number, input.type);
  if (input.capture)
    call->setName(input.capture->variable.name + ".in");
  return call;
}

const Input *InputTable::inputOf(const Value *value) const {
  return isOperation(value, Operation::Input) ? &inputs[numberOf(*cast<CallInst>(value))] : nullptr;
}

std::string variableName(const Value &value) {
  const StringRef name = value.getName().split('.').first;
  return name.empty() ? "a temporary" : name.str();
}

} // namespace gangway
