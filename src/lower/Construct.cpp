#include "lower/Construct.h"

#include "abi/gangway_abi.h"
#include "simt/Control.h"
#include "target/Records.h"

#include <llvm/ADT/SmallVectorExtras.h>

using namespace llvm;

namespace gangway {

static_assert(static_cast<int>(Clause::Kind::Copy) == GW_COPY &&
                  static_cast<int>(Clause::Kind::DevicePtr) == GW_DEVICEPTR,
              "the data clauses are numbered as their actions are");

static_assert(sizeof(gw_data) == 80 && sizeof(gw_range) == 32, "setData lists their fields");

static gw_directive numberOf(Directive::Kind kind) {
  using enum Directive::Kind;
  switch (kind) {
  case Parallel: return GW_PARALLEL;
  case Serial: return GW_SERIAL;
  case Kernels: return GW_KERNELS;
  case HostData: return GW_HOST_DATA;
  case EnterData: return GW_ENTER_DATA;
  case ExitData: return GW_EXIT_DATA;
  case Update: return GW_UPDATE;
  case Wait: return GW_WAIT;
  default: return GW_DATA;
  }
}

bool movesData(Clause::Kind kind) { return kind <= Clause::Kind::DevicePtr; }

DataRecord recordOf(IRBuilderBase &builder, Construct &construct, const Marker &marker,
                    const Clause &clause) {
  const Directive &directive = marker.directive;
  DataRecord record{clause.text, static_cast<int>(clause.kind), 0, marker[clause.base],
                    marker[clause.elementBytes]};
  for (const auto &[flag, holds] :
       {std::pair(GW_ZERO, clause.zero), std::pair(GW_ALWAYS_IN, clause.alwaysIn),
        std::pair(GW_ALWAYS_OUT, clause.alwaysOut), std::pair(GW_FINALIZE, directive.finalize),
        std::pair(GW_IF_PRESENT, directive.ifPresent),
        std::pair(GW_FORTRAN, directive.language == Directive::Language::Fortran)})
    record.flags |= holds ? flag : 0;
  for (const Range &range : clause.ranges)
    record.ranges.push_back(
        {marker[range.offset], marker[range.count], marker[range.stride], range.indirect});
  record.slot = marker[clause.slot];
  record.slotBytes = marker[clause.slotBytes];

  // Whoever writes present(p) means what the pointer points to, as the vendor takes it.
  const Variable *variable = marker.variableOf(clause);
  if (clause.kind == Clause::Kind::Present && variable && !clause.member && clause.ranges.empty() &&
      variable->kind == Variable::Kind::Pointer && directive.language == Directive::Language::C) {
    record.action = GW_LOOKUP;
    record.base = builder.CreateLoad(builder.getPtrTy(), record.base);
    record.slot = nullptr;
  }
  // So does present(s.p), unless the pointer itself is present, which is what the standard asks.
  if (clause.kind == Clause::Kind::Present && record.slot && clause.ranges.empty() &&
      directive.language == Directive::Language::C) {
    Value *copy =
        construct.call("gw_scalar_address", builder.getPtrTy(), {record.slot, record.slotBytes});
    record.action = GW_LOOKUP;
    record.base = builder.CreateSelect(builder.CreateIsNull(copy), record.base,
                                       Constant::getNullValue(builder.getPtrTy()));
  }
  return record;
}

std::pair<Value *, Value *> spanOf(IRBuilderBase &builder, const Marker &marker,
                                   const Clause &clause) {
  Value *zero = builder.getInt64(0);
  Value *offset = zero;
  Value *bytes = marker[clause.elementBytes];
  Value *empty = builder.getFalse();
  for (const Range &range : clause.ranges) {
    Value *reach = builder.CreateMul(builder.CreateSub(marker[range.count], builder.getInt64(1)),
                                     marker[range.stride]);
    Value *backwards = builder.CreateSelect(builder.CreateICmpSLT(reach, zero), reach, zero);
    offset = builder.CreateAdd(builder.CreateAdd(marker[range.offset], backwards), offset);
    bytes = builder.CreateAdd(builder.CreateSub(reach, builder.CreateShl(backwards, 1)), bytes);
    empty = builder.CreateOr(builder.CreateICmpSLE(marker[range.count], zero), empty);
  }
  return {offset, builder.CreateSelect(empty, zero, bytes)};
}

Insertion::Insertion(IRBuilderBase &builder, Instruction *position) : builder(builder) {
  BasicBlock *block = position->getParent();
  rest = block->splitBasicBlock(position);
  block->getTerminator()->eraseFromParent();
  builder.SetInsertPoint(block);
  builder.SetCurrentDebugLocation(position->getDebugLoc());
}

void storeField(IRBuilderBase &builder, Value *record, std::uint64_t offset, Value *value) {
  builder.CreateStore(value, offsetBy(builder, record, offset));
}

void storeFields(IRBuilderBase &builder, Value *record, ArrayRef<Value *> fields) {
  // LLVM is slow over thousands of stores in a row, so what is constant comes in one copy.
  Module &module = *builder.GetInsertBlock()->getModule();
  const auto isFixed = [](const Value *field) {
    const auto *text = dyn_cast<GlobalVariable>(field);
    return isa<ConstantData>(field) || (text && text->isConstant() && text->hasPrivateLinkage());
  };
  Constant *pattern = ConstantStruct::getAnon(map_to_vector(fields, [&](Value *field) {
    return isFixed(field) ? cast<Constant>(field) : Constant::getNullValue(field->getType());
  }));
  const StructLayout &layout =
      *module.getDataLayout().getStructLayout(cast<StructType>(pattern->getType()));
  builder.CreateMemCpy(record, MaybeAlign(),
                       new GlobalVariable(module, pattern->getType(), true,
                                          GlobalValue::PrivateLinkage, pattern, "gw.fields"),
                       MaybeAlign(), layout.getSizeInBytes());
  for (const auto [index, field] : enumerate(fields))
    if (!isFixed(field))
      storeField(builder, record, layout.getElementOffset(index), field);
}

Construct::Construct(IRBuilderBase &builder, const Marker &marker)
    : builder(builder), record(allocateBytes(builder, sizeof(gw_construct), "gw.construct")) {
  const Directive &directive = marker.directive;
  const auto valueOr = [&](Operand operand, std::int64_t otherwise) {
    return operand ? marker[operand] : builder.getInt64(otherwise);
  };
  Value *declined = builder.CreateIsNull(valueOr(directive.condition, 1));
  Value *local = builder.CreateOr(builder.CreateIsNotNull(valueOr(directive.self, 0)), declined);
  storeField(builder, record, offsetof(gw_construct, site),
             siteConstant(*marker.call->getModule(), directive.location, directive.function));
  storeField(builder, record, offsetof(gw_construct, async),
             valueOr(directive.async, GW_ASYNC_SYNC));
  storeField(builder, record, offsetof(gw_construct, local),
             builder.CreateZExt(local, builder.getInt32Ty()));
  storeField(builder, record, offsetof(gw_construct, kind),
             builder.getInt64(numberOf(directive.kind)));
  begin = cast<Instruction>(call("gw_begin"));
  if (!directive.waits && directive.kind != Directive::Kind::Wait)
    return;
  const size_t count = directive.waitQueues.size();
  Value *queues = allocateBytes(builder, count * sizeof(std::int64_t), "gw.queues");
  for (const auto [index, queue] : enumerate(directive.waitQueues))
    storeField(builder, queues, index * sizeof(std::int64_t), marker[queue]);
  call("gw_wait", nullptr, {valueOr(directive.waitDevice, -1), queues, builder.getInt64(count)});
}

Value *Construct::call(StringRef name, Type *result, ArrayRef<Value *> arguments) {
  SmallVector<Value *> all{record};
  append_range(all, arguments);
  return callExternal(builder, name, result ? result : builder.getVoidTy(), all);
}

void Construct::setData(ArrayRef<DataRecord> records) {
  dataCount = records.size();
  if (records.empty())
    return;
  size_t bytes = records.size() * sizeof(gw_data);
  size_t ranges = bytes;
  for (const DataRecord &each : records)
    bytes += each.ranges.size() * sizeof(gw_range);
  data = allocateBytes(builder, bytes, "gw.data");
  Module &module = *builder.GetInsertBlock()->getModule();
  Value *null = Constant::getNullValue(builder.getPtrTy());
  Value *zero = builder.getInt64(0);
  SmallVector<Value *> fields;
  SmallVector<Value *> rangeFields;
  for (const DataRecord &each : records) {
    fields.append({textConstant(module, each.name), builder.getInt32(each.action),
                   builder.getInt32(each.flags), each.base,
                   each.elementBytes ? each.elementBytes : zero,
                   builder.getInt64(each.ranges.size()),
                   each.ranges.empty() ? null : offsetBy(builder, data, ranges),
                   each.slot ? each.slot : null, each.slot ? each.slotBytes : zero, null, null});
    for (const DataRecord::Range &range : each.ranges)
      rangeFields.append(
          {range.offset, range.count, range.stride, builder.getInt64(range.indirect)});
    ranges += each.ranges.size() * sizeof(gw_range);
  }
  fields.append(rangeFields);
  storeFields(builder, data, fields);
}

void Construct::callWithData(StringRef name) {
  if (dataCount)
    call(name, nullptr, {data, builder.getInt64(dataCount)});
}

std::pair<Value *, Value *> Construct::dataTable() {
  return {data ? data : Constant::getNullValue(builder.getPtrTy()), builder.getInt64(dataCount)};
}

Value *Construct::dataRecord(size_t index) {
  return offsetBy(builder, data, index * sizeof(gw_data));
}

Value *Construct::deviceAddress(size_t index) {
  return builder.CreateLoad(builder.getPtrTy(),
                            offsetBy(builder, dataRecord(index), offsetof(gw_data, device)));
}

Value *Construct::isSimt() {
  Value *target = builder.CreateLoad(builder.getInt32Ty(),
                                     offsetBy(builder, record, offsetof(gw_construct, target)));
  return builder.CreateIsNotNull(builder.CreateAnd(target, GW_TARGET_GPU | GW_TARGET_EMU));
}

} // namespace gangway
