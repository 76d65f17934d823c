// The part of the Emitter that reads a region's inputs and stores its results.
#include "kernel/Emitter.h"
#include "nest/Operations.h"
#include "support/ControlFlow.h"

using namespace llvm;

namespace gangway {

Value *Emitter::emitInput(const CallInst &call) {
  const Input &input = *region.inputOf(&call);
  if (input.kind != Input::Kind::Scalar)
    return emitHostValue(input);
  Value *onDevice = readPlace(Input::Kind::DeviceCopy, input);
  const auto fromDevice = [&] { return Values{builder.CreateLoad(input.type, onDevice)}; };
  return emitIf(builder, builder.CreateIsNotNull(onDevice), fromDevice, [&] {
    return Values{input.capture->isOnDevice ? Constant::getNullValue(input.type)
                                            : emitHostValue(input)};
  })[0];
}

Value *Emitter::readPlace(Input::Kind kind, const Input &scalar) {
  return parameters.read(builder, {kind, builder.getPtrTy(), scalar.capture, scalar.offset, nullptr,
                                   Polynomial(), scalar.type});
}

Value *Emitter::emitHostValue(Input input) {
  if (input.capture && input.capture->formula) {
    Value *value = emitFormula(*input.capture->formula);
    return input.type->isIntegerTy() ? value : builder.CreateArithmeticFence(value, input.type);
  }
  if (input.kind == Input::Kind::Scalar)
    input.kind = Input::Kind::Word;
  return parameters.read(builder, input);
}

Value *Emitter::emitFormula(const Formula &formula) {
  if (formula.kind == Formula::Kind::Future)
    return builder.CreateLoad(formula.type, readFuture(formula.value));
  if (isa<Constant>(formula.value))
    return formula.value;
  if (formula.kind == Formula::Kind::Known)
    return parameters.read(builder, {.type = formula.value->getType(), .value = formula.value});
  Instruction *operation = cast<Instruction>(formula.value)->clone();
  for (const auto [index, operand] : enumerate(formula.operands))
    operation->setOperand(index, emitFormula(operand));
  operation->dropUnknownNonDebugMetadata();
  builder.Insert(operation)->setDebugLoc(builder.getCurrentDebugLocation());
  return operation;
}

Value *Emitter::readFuture(Value *future) {
  return parameters.read(
      builder, {.kind = Input::Kind::Future, .type = builder.getPtrTy(), .value = future});
}

void Emitter::storeResult(const CallInst &result, Value *value) {
  const Input first = region.inputs[numberOf(result)];
  Value *future = first.capture->future;
  // A result goes to the variable's copy on the device, if it has one, and the host's stays as it
  // is.
  if (future && first.capture->mayBePresent) {
    Value *onDevice = readPlace(Input::Kind::DeviceCopy, first);
    const auto toDevice = [&] {
      builder.CreateStore(value, onDevice);
      return Values{emitHostValue(first)};
    };
    value = emitIf(builder, builder.CreateIsNotNull(onDevice), toDevice,
                   [&] { return Values{value}; })[0];
  }
  if (future)
    builder.CreateStore(value, readFuture(future));
  builder.CreateStore(value, readPlace(Input::Kind::Result, first));
}

} // namespace gangway
