#include "host/AutoCompare.h"

#include "abi/gangway_checks.h"
#include "support/ControlFlow.h"
#include "target/Records.h"

using namespace llvm;

namespace gangway {

static int categoryOf(ElementType::Category category) {
  switch (category) {
  case ElementType::Category::Signed: return GW_SIGNED;
  case ElementType::Category::Unsigned: return GW_UNSIGNED;
  case ElementType::Category::Logical: return GW_LOGICAL;
  case ElementType::Category::Real: return GW_REAL;
  case ElementType::Category::Complex: return GW_COMPLEX;
  default: return GW_OTHER;
  }
}

AutoCompare::AutoCompare(IRBuilderBase &builder, bool isWanted) : builder(builder) {
  if (!isWanted)
    return;
  start =
      BasicBlock::Create(builder.getContext(), "gw.repeat", builder.GetInsertBlock()->getParent());
  builder.CreateBr(start);
  builder.SetInsertPoint(start);
}

Value *AutoCompare::keepFirst(Value *condition) {
  if (!start)
    return condition;
  Value *zero = builder.getInt8(0);
  Value *kept = allocateOnEntry(builder, zero->getType()); // 0 until it is known, and then 1 or 2.
  IRBuilder<>(start->getSinglePredecessor()->getTerminator()).CreateStore(zero, kept);
  Value *known = builder.CreateLoad(zero->getType(), kept);
  Value *first = builder.CreateSelect(
      builder.CreateIsNull(known),
      builder.CreateSelect(condition, builder.getInt8(1), builder.getInt8(2)), known);
  builder.CreateStore(first, kept);
  return builder.CreateICmpEQ(first, builder.getInt8(1));
}

void AutoCompare::describe(const Capture &capture, bool isFortran, HostEvaluator &host,
                           Value *record) {
  const Variable &variable = capture.variable;
  const bool hasDescriptor = variable.kind == Variable::Kind::Descriptor;
  const std::size_t rank = hasDescriptor
                               ? variable.rank
                               : std::max<std::size_t>(variable.extents.size(), capture.isHandle());
  const auto field = [&](std::uint64_t offset, unsigned axis) {
    return builder.CreateLoad(builder.getInt64Ty(),
                              host.storageOf(capture, descriptor::offsetOf(offset, axis)));
  };
  const auto given = [&](ArrayRef<Value *> values, unsigned axis) {
    return axis < values.size() ? values[axis] : nullptr;
  };
  Value *subscripts = allocateBytes(builder, rank * sizeof(gw_subscript), "gw.subscripts");
  Value *stride = builder.getInt64(variable.element.bytes);
  for (unsigned step = 0; step < rank; ++step) {
    const unsigned axis = isFortran ? step : rank - 1 - step;
    Value *lower = given(capture.lowerBounds, axis);
    if (!lower)
      lower = hasDescriptor ? field(descriptor::lowerBound, axis)
                            : static_cast<Value *>(builder.getInt64(isFortran));
    Value *place = offsetBy(builder, subscripts, axis * sizeof(gw_subscript));
    storeField(builder, place, offsetof(gw_subscript, lower), lower);
    storeField(builder, place, offsetof(gw_subscript, stride),
               hasDescriptor ? field(descriptor::stride, axis) : stride);
    if (Value *extent = given(capture.extents, axis))
      stride = builder.CreateMul(stride, extent);
  }
  const auto set = [&](std::uint64_t offset, Value *value) {
    storeField(builder, record, offset, value);
  };
  set(offsetof(gw_variable, name), textConstant(*start->getModule(), variable.name));
  set(offsetof(gw_variable, base), host.baseOf(capture));
  set(offsetof(gw_variable, element_bytes), builder.getInt64(variable.element.bytes));
  set(offsetof(gw_variable, category), builder.getInt32(categoryOf(variable.element.category)));
  set(offsetof(gw_variable, flags), builder.getInt32(isFortran ? GW_FORTRAN : 0));
  set(offsetof(gw_variable, rank), builder.getInt64(rank));
  set(offsetof(gw_variable, subscripts), subscripts);
}

void AutoCompare::begin(const Region &region, ConstructCalls &construct, HostEvaluator &host,
                        const Mappings &mappings) {
  if (!start)
    return;
  SmallVector<const Capture *> shared;
  // The host must find the same components as the device has.
  const auto holdsDescriptors = [&](const Capture &capture) {
    return any_of(region.captures, [&](const Capture &each) {
      return each.parent == &capture && each.isDescriptorMember();
    });
  };
  for (const Capture &capture : region.captures)
    if (capture.sharing != Capture::Sharing::FirstPrivate &&
        (capture.inRegisters || holdsDescriptors(capture) || mappings.deviceAddress(capture) ||
         (capture.isReadAtOnce && capture.parent->isOnDevice)))
      shared.push_back(&capture);
  Value *variables = allocateBytes(builder, shared.size() * sizeof(gw_variable), "gw.variables");
  for (const auto [index, capture] : enumerate(shared))
    describe(*capture, region.construct.language == Language::Fortran, host,
             offsetBy(builder, variables, index * sizeof(gw_variable)));
  const auto [data, count] = construct.dataTable();
  construct.call("gw_compare_begin", nullptr,
                 {data, count, variables, builder.getInt64(shared.size())});
  if (region.rules.threadsMeet)
    callExternal(builder, "gw_compare_refuse", builder.getVoidTy(),
                 textConstant(*start->getModule(), "its threads wait for each other"));
}

void AutoCompare::end(ConstructCalls &construct) {
  if (!start)
    return;
  BasicBlock *after = BasicBlock::Create(builder.getContext(), "gw.compared", start->getParent());
  builder.CreateCondBr(
      builder.CreateIsNotNull(construct.call("gw_compare_repeats", builder.getInt32Ty())), start,
      after);
  builder.SetInsertPoint(after);
}

} // namespace gangway
