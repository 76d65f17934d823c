#include "host/HostEvaluator.h"

#include "nest/Operations.h"
#include "support/ControlFlow.h"

using namespace llvm;

namespace gangway {
namespace {

/// `divisor`, or 1 where the division would trap.
Value *safeDivisor(IRBuilderBase &builder, Value *dividend, Value *divisor, bool isSigned) {
  Type *type = divisor->getType();
  Value *traps = builder.CreateIsNull(divisor);
  if (isSigned) {
    Value *least = ConstantInt::get(type, APInt::getSignedMinValue(type->getScalarSizeInBits()));
    traps = builder.CreateOr(
        builder.CreateAnd(builder.CreateICmpEQ(dividend, least),
                          builder.CreateICmpEQ(divisor, Constant::getAllOnesValue(type))),
        traps);
  }
  return builder.CreateSelect(traps, ConstantInt::get(type, 1), divisor);
}

bool isOfReals(const Instruction &operation) {
  return operation.getType()->isFPOrFPVectorTy() ||
         any_of(operation.operand_values(),
                [](const Value *each) { return each->getType()->isFPOrFPVectorTy(); });
}

/// Inserts `operation` so that it neither raises a floating-point trap nor leaves a flag.
Value *insertQuietly(IRBuilderBase &builder, const Architecture &cpu, Instruction *operation) {
  // Only volatile accesses keep arithmetic between the two changes of mode.
  const auto pinned = [&](Value *value) {
    Value *slot = allocateOnEntry(builder, value->getType());
    builder.CreateStore(value, slot, true);
    return builder.CreateLoad(value->getType(), slot, true);
  };
  Value *result = nullptr;
  cpu.withoutTraps(builder, [&] {
    for (Use &operand : operation->operands())
      if (!isa<Constant>(operand))
        operand.set(pinned(operand));
    result = pinned(builder.CreateFreeze(builder.Insert(operation)));
  });
  return result;
}

} // namespace

Value *HostEvaluator::max(Value *first, Value *second) {
  return builder.CreateBinaryIntrinsic(Intrinsic::smax, first, second);
}

Value *HostEvaluator::min(Value *first, Value *second) {
  return builder.CreateBinaryIntrinsic(Intrinsic::smin, first, second);
}

Value *HostEvaluator::storageOf(const Capture &capture, std::uint64_t offset) {
  if (capture.isDescriptorMember())
    return offsetBy(builder, descriptorOf(capture).copy, offset);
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

Value *HostEvaluator::copyOf(const Capture &capture) {
  if (!known.contains(&capture)) {
    Value *copy = allocateBytes(builder, cast<ConstantInt>(capture.bytes)->getZExtValue());
    construct.call("gw_member_value", nullptr, {baseOf(capture), capture.bytes, copy});
    known[&capture] = copy;
  }
  return known[&capture];
}

HostEvaluator::Descriptor HostEvaluator::descriptorOf(const Capture &capture) {
  if (!descriptors.contains(&capture)) {
    Value *copy = allocateBytes(builder, capture.member->bytes, "gw.descriptor");
    Value *isOnDevice = construct.call(
        "gw_member_descriptor", builder.getInt32Ty(),
        {offsetBy(builder, baseOf(*capture.parent), capture.offsetInParent), capture.bytes, copy});
    descriptors[&capture] = {copy, builder.CreateIsNotNull(isOnDevice)};
  }
  return descriptors[&capture];
}

Value *HostEvaluator::baseOf(const Capture &capture) {
  if (capture.isEmbedded) {
    Value *base = baseOf(*capture.parent);
    for (const auto &[factors, scale] : capture.subscript.terms) {
      Value *term = builder.getInt64(scale);
      for (const auto [number, isUnsigned] : factors)
        term = builder.CreateMul(
            builder.CreateIntCast(ofInput(number), term->getType(), !isUnsigned), term);
      base = builder.CreatePtrAdd(base, term);
    }
    return offsetBy(builder, base, capture.offsetInParent);
  }
  if (capture.parent && !capture.isDescriptorMember()) {
    if (!known.contains(&capture)) {
      Value *place = offsetBy(builder, baseOf(*capture.parent), capture.offsetInParent);
      Value *pointer = capture.parent->sharing == Capture::Sharing::FirstPrivate
                           ? builder.CreateLoad(builder.getPtrTy(), place)
                           : construct.call("gw_member_pointer", builder.getPtrTy(), place);
      known[&capture] = pointer;
    }
    return known[&capture];
  }
  return capture.isHandle() ? builder.CreateLoad(builder.getPtrTy(), storageOf(capture, 0))
                            : capture.address;
}

Value *HostEvaluator::bytesOfContainer(const Capture &capture) {
  const TypeLayout::Member &member = *capture.member;
  if (member.bytes == sizeof(void *))
    return builder.getInt64(member.length * member.elementBytes);
  Value *second =
      offsetBy(builder, baseOf(*capture.parent), capture.offsetInParent + sizeof(void *));
  if (member.kind == TypeLayout::Member::Kind::Span)
    return builder.CreateMul(read("gw_member_value", second, builder.getInt64Ty()),
                             builder.getInt64(member.elementBytes));
  Value *start = baseOf(capture);
  return construct.call("gw_distance", builder.getInt64Ty(),
                        {start, construct.call("gw_member_pointer", builder.getPtrTy(), second)});
}

Value *HostEvaluator::of(const Input &input) {
  if (input.kind == Input::Kind::Host)
    return input.value;
  if (input.capture && input.capture->formula)
    internalError("the host needs a scalar before it has awaited it");
  if (input.kind == Input::Kind::Distance)
    return construct.call(
        "gw_distance", input.type,
        {baseOf(*input.origin),
         input.capture ? baseOf(*input.capture) : Constant::getNullValue(builder.getPtrTy())});
  if (input.kind == Input::Kind::Exists)
    return builder.CreateZExt(builder.CreateIsNotNull(input.capture->address), input.type);
  if (input.capture->isReadAtOnce)
    return builder.CreateFreeze(builder.CreateAlignedLoad(
        input.type, offsetBy(builder, copyOf(*input.capture), input.offset), Align(1)));
  Value *place = storageOf(*input.capture, input.offset);
  if (input.capture->parent && !input.capture->isDescriptorMember())
    return read("gw_member_value", place, input.type);
  if (input.kind == Input::Kind::Scalar)
    return read("gw_scalar_value", place, input.type);
  return builder.CreateFreeze(builder.CreateAlignedLoad(input.type, place, Align(1)));
}

Value *HostEvaluator::ofInput(unsigned number) {
  if (!inputs.contains(number)) {
    Value *value = of(Input(facts.nest.region.inputs[number]));
    inputs[number] = value;
  }
  return inputs[number];
}

Value *HostEvaluator::of(Value *value) {
  if (isa<Constant>(value))
    return value;
  if (Value *found = known.lookup(value))
    return found;
  Value *result = nullptr;
  if (facts.nest.region.inputOf(value)) {
    result = ofInput(numberOf(*cast<CallInst>(value)));
  } else {
    // The kernel might not have computed it, so here it must neither trap nor be poison.
    Instruction *copy = cast<Instruction>(value)->clone();
    for (Use &operand : copy->operands())
      operand.set(of(operand.get()));
    if (copy->isIntDivRem())
      copy->setOperand(1, safeDivisor(builder, copy->getOperand(0), copy->getOperand(1),
                                      copy->getOpcode() == Instruction::SDiv ||
                                          copy->getOpcode() == Instruction::SRem));
    copy->dropPoisonGeneratingAnnotations();
    result = isOfReals(*copy) ? insertQuietly(builder, facts.nest.region.machine.cpu, copy)
                              : builder.CreateFreeze(builder.Insert(copy));
    copy->setDebugLoc(builder.getCurrentDebugLocation());
  }
  return known[value] = result;
}

Value *HostEvaluator::of(const Polynomial &polynomial) {
  return polynomial.emit(builder, [&](Value *atom) { return of(atom); });
}

std::pair<Value *, Value *> HostEvaluator::rangeOf(const Bounded &value) {
  using Kind = Bounded::Kind;
  const Extents extents = facts.host.extentsOf(value.scope);
  Value *low = least(value.operands.front(), extents);
  Value *high = greatest(value.operands.front(), extents);
  Value *zero = builder.getInt64(0);
  Value *one = builder.getInt64(1);
  Value *by = is_contained({Kind::Quotient, Kind::Remainder, Kind::Mask}, value.kind)
                  ? of(value.operands.back())
                  : nullptr;
  switch (value.kind) {
  case Kind::Quotient:
    // The least number has no negative, so the next one stands in for it.
    for (Value **end : {&low, &high}) {
      Value *dividend = max(*end, builder.getInt64(INT64_MIN + 1));
      *end = builder.CreateSDiv(dividend, safeDivisor(builder, dividend, by, false));
    }
    return {min(low, high), max(low, high)};
  case Kind::Remainder:
    by = builder.CreateSub(max(by, builder.CreateNeg(by)), one);
    return {max(builder.CreateNeg(by), min(low, zero)), min(by, max(high, zero))};
  case Kind::Mask:
    return {
        builder.CreateSelect(builder.CreateIsNeg(by), builder.CreateAdd(min(low, zero), by), zero),
        builder.CreateSelect(builder.CreateOr(builder.CreateIsNeg(by), builder.CreateIsNeg(low)),
                             builder.CreateSelect(builder.CreateIsNeg(by), max(high, zero), by),
                             min(high, by))};
  case Kind::Wrapped: {
    if (value.operands.size() > 1) {
      Value *first = of(value.operands.back());
      Value *last = builder.CreateNot(first);
      Value *wraps =
          builder.CreateOr(builder.CreateICmpSLT(low, first), builder.CreateICmpSGT(high, last));
      return {builder.CreateSelect(wraps, first, low), builder.CreateSelect(wraps, last, high)};
    }
    // What seems to be just below 0 is kept from happening by a guard, or else is no subscript.
    Value *last = builder.getInt64(UINT32_MAX);
    Value *wraps = builder.CreateOr(builder.CreateICmpSGT(high, last),
                                    builder.CreateICmpSLT(low, builder.getInt64(INT32_MIN / 2)));
    return {builder.CreateSelect(wraps, zero, max(low, zero)),
            builder.CreateSelect(wraps, last, high)};
  }
  default:
    for (const Polynomial &other : drop_begin(value.operands)) {
      Value *otherLow = least(other, extents);
      Value *otherHigh = greatest(other, extents);
      low = value.kind == Kind::Greatest ? max(low, otherLow) : min(low, otherLow);
      high = value.kind == Kind::Least ? min(high, otherHigh) : max(high, otherHigh);
    }
    return {low, high};
  }
}

Value *HostEvaluator::greatest(const Polynomial &polynomial, const Extents &extents) {
  MapVector<Value *, Value *> factors; // Of the counters and the Bounded values.
  Value *sum = builder.getInt64(0);
  const auto include = [&](Polynomial linear, Value *times) {
    const auto scaled = [&](const Polynomial &term, Value *total) {
      Value *product = times ? builder.CreateMul(of(term), times) : of(term);
      return total ? builder.CreateAdd(product, total) : product;
    };
    for (const Polynomial::Atom &atom : linear.atoms())
      if (!facts.host.has(atom.value)) {
        Value *factor = scaled(linear.coefficient(atom.value), factors.lookup(atom.value));
        factors[atom.value] = factor;
        linear = linear.without(atom.value);
      }
    sum = scaled(linear, sum);
  };
  include(polynomial, nullptr);
  // From the inside out, each counter takes its last value if that is greater, and else 0.
  for (const auto &[loop, trips] : extents)
    if (Value *step = factors.lookup(loop->counter))
      include(trips - Polynomial(1), max(step, builder.getInt64(0)));
  for (const auto &[atom, factor] : factors)
    if (const std::optional<Bounded> value = facts.host.asBounded(atom)) {
      const auto [low, high] = rangeOf(*value);
      sum = builder.CreateAdd(
          sum,
          builder.CreateMul(factor, builder.CreateSelect(builder.CreateIsNeg(factor), low, high)));
    }
  return sum;
}

Value *HostEvaluator::least(const Polynomial &polynomial, const Extents &extents) {
  return builder.CreateNeg(greatest(Polynomial() - polynomial, extents));
}

Value *HostEvaluator::forEachMultiprocessor(std::int64_t count) {
  return builder.CreateMul(construct.multiprocessors(), builder.getInt64(count));
}

Value *HostEvaluator::blocksToFill(std::int64_t count) {
  // A little short of one each, so that a size which is a power of two just fills most cards.
  Value *all = construct.multiprocessors();
  return builder.CreateMul(builder.CreateSub(all, builder.CreateLShr(all, 5)),
                           builder.getInt64(count));
}

Value *HostEvaluator::threadsToFill(std::int64_t count) {
  constexpr std::int64_t warps = 8;
  return blocksToFill(count * warps * facts.nest.region.machine.gpu.warpSize);
}

Value *HostEvaluator::mostTrips(const CountedLoop &loop) {
  if (!known.contains(&loop)) {
    Value *trips = facts.host.canBoundTrips(loop)
                       ? max(greatest(facts.host.tripsOf(loop), facts.host.extentsOf(loop.parent)),
                             builder.getInt64(0))
                       : nullptr;
    known[&loop] = trips;
  }
  return known[&loop];
}

} // namespace gangway
