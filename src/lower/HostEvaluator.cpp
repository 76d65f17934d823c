#include "lower/HostEvaluator.h"

#include "simt/Control.h"

using namespace llvm;

namespace gangway {

Value *HostEvaluator::max(Value *first, Value *second) {
  return builder.CreateBinaryIntrinsic(Intrinsic::smax, first, second);
}

Value *HostEvaluator::min(Value *first, Value *second) {
  return builder.CreateBinaryIntrinsic(Intrinsic::smin, first, second);
}

Value *HostEvaluator::storageOf(const Capture &capture, std::uint64_t offset) {
  Value *storage = capture.parent ? baseOf(capture) : capture.address;
  if (capture.variable.optional) {
    Value *&orZeros = known[&capture];
    if (!orZeros) {
      const std::uint64_t bytes = cast<ConstantInt>(capture.bytes)->getZExtValue();
      Value *zeros = allocateBytes(builder, bytes, "gw.absent");
      builder.CreateMemSet(zeros, builder.getInt8(0), bytes, MaybeAlign());
      orZeros = builder.CreateSelect(builder.CreateIsNull(storage), zeros, storage);
    }
    storage = orZeros;
  }
  return offsetBy(builder, storage, offset);
}

Value *HostEvaluator::read(const char *function, Value *place, Type *type) {
  Value *current = allocateOnEntry(builder, type);
  const std::uint64_t bytes = builder.GetInsertBlock()->getDataLayout().getTypeStoreSize(type);
  construct.call(function, nullptr, {place, builder.getInt64(bytes), current});
  return builder.CreateLoad(type, current);
}

Value *HostEvaluator::baseOf(const Capture &capture) {
  if (capture.parent) {
    if (!known.contains(&capture)) {
      Value *pointer = read("gw_member_value", storageOf(*capture.parent, capture.offsetInParent),
                            builder.getPtrTy());
      known[&capture] = pointer;
    }
    return known[&capture];
  }
  return capture.isHandle() ? builder.CreateLoad(builder.getPtrTy(), storageOf(capture, 0))
                            : capture.address;
}

Value *HostEvaluator::of(const Input &input) {
  if (input.kind == Input::Kind::Host)
    return input.value;
  if (input.kind == Input::Kind::HostAddress)
    return builder.CreatePtrToInt(baseOf(*input.capture), input.type);
  if (input.kind == Input::Kind::Exists)
    return builder.CreateZExt(builder.CreateIsNotNull(input.capture->address), input.type);
  Value *place = storageOf(*input.capture, input.offset);
  if (input.capture->parent)
    return read("gw_member_value", place, input.type);
  if (input.kind == Input::Kind::Scalar)
    return read("gw_scalar_value", place, input.type);
  return builder.CreateFreeze(builder.CreateAlignedLoad(input.type, place, Align(1)));
}

Value *HostEvaluator::of(Value *value) {
  if (isa<Constant>(value))
    return value;
  if (Value *found = known.lookup(value))
    return found;
  Value *result = nullptr;
  if (const Input *input = facts.nest.region.inputOf(value)) {
    result = of(Input(*input));
  } else {
    // The kernel might not have computed it, so here it must neither trap nor be poison.
    Instruction *copy = cast<Instruction>(value)->clone();
    for (Use &operand : copy->operands())
      operand.set(of(operand.get()));
    if (Value *divisor = copy->isIntDivRem() ? copy->getOperand(1) : nullptr)
      copy->setOperand(1, builder.CreateSelect(builder.CreateIsNull(divisor),
                                               ConstantInt::get(divisor->getType(), 1), divisor));
    copy->dropPoisonGeneratingAnnotations();
    builder.Insert(copy)->setDebugLoc(builder.getCurrentDebugLocation());
    result = builder.CreateFreeze(copy);
  }
  return known[value] = result;
}

Value *HostEvaluator::of(const Polynomial &polynomial) {
  return polynomial.emit(builder, [&](Value *atom) { return of(atom); });
}

Value *HostEvaluator::greatest(const Polynomial &polynomial, const CountedLoop *scope) {
  DenseMap<const CountedLoop *, Value *> steps;
  Value *sum = nullptr;
  const auto add = [&](Value *&total, const Polynomial &term, Value *times) {
    if (term.isZero())
      return;
    Value *product = times ? builder.CreateMul(of(term), times) : of(term);
    total = total ? builder.CreateAdd(total, product) : product;
  };
  const auto include = [&](Polynomial linear, const CountedLoop *loop, Value *times) {
    for (; loop; loop = loop->parent) {
      add(steps[loop], linear.coefficient(loop->counter), times);
      linear = linear.without(loop->counter);
    }
    add(sum, linear, times);
  };
  include(polynomial, scope, nullptr);
  // From the inside out, each counter takes its last value if that is greater, and else 0.
  for (const CountedLoop *loop = scope; loop; loop = loop->parent)
    if (Value *step = steps.lookup(loop))
      include(facts.host.tripsOf(*loop) - Polynomial(1), loop->parent,
              max(step, builder.getInt64(0)));
  return sum ? sum : builder.getInt64(0);
}

Value *HostEvaluator::least(const Polynomial &polynomial, const CountedLoop *scope) {
  return builder.CreateNeg(greatest(Polynomial() - polynomial, scope));
}

Value *HostEvaluator::mostTrips(const CountedLoop &loop) {
  if (!known.contains(&loop)) {
    Value *trips = facts.host.canBoundTrips(loop)
                       ? max(greatest(facts.host.tripsOf(loop), loop.parent), builder.getInt64(0))
                       : nullptr;
    known[&loop] = trips;
  }
  return known[&loop];
}

} // namespace gangway
