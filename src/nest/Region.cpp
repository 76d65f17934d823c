#include "nest/Region.h"

#include "nest/Operations.h"

using namespace llvm;

namespace gangway {

CallInst *Region::read(IRBuilderBase &builder, const Input &input) {
  const size_t number = find(inputs, input) - inputs.begin();
  if (number == inputs.size())
    inputs.push_back(input);
  CallInst *call = createOperation(builder, Operation::Input, number, input.type);
  if (input.capture)
    call->setName(input.capture->variable.name + ".in");
  return call;
}

const Input *Region::inputOf(const Value *value) const {
  return isOperation(value, Operation::Input) ? &inputs[numberOf(*cast<CallInst>(value))] : nullptr;
}

std::string variableName(const Value &value) {
  const StringRef name = value.getName().split('.').first;
  return name.empty() ? "a temporary" : name.str();
}

} // namespace gangway
