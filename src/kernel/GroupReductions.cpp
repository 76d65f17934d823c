#include "kernel/GroupReductions.h"

using namespace llvm;

namespace gangway {
namespace {

constexpr std::uint64_t alignment = 16;
constexpr size_t loadsInFlight = 8;

/// Visits each part of the elements `first`, `first + step` and so on, with its offset.
void forEachPart(IRBuilderBase &builder, const ArrayCopy &array, Value *first, Value *step,
                 function_ref<void(const Reducer &, Value *)> visit) {
  Value *elementBytes = builder.getInt64(array.reduction->elementBytes);
  const LoopRange steps{builder.CreateMul(first, elementBytes), array.bytes,
                        builder.CreateMul(step, elementBytes)};
  emitFor(builder, steps, {}, [&](Value *offset, const Values &) {
    for (const ArrayReduction::Part &part : array.reduction->parts)
      visit(Reducer(part.fold, part.type),
            builder.CreateAdd(offset, builder.getInt64(part.offset)));
    return Values();
  });
}

void forEachPart(IRBuilderBase &builder, const ArrayCopy &array,
                 function_ref<void(const Reducer &, Value *)> visit) {
  forEachPart(builder, array, builder.getInt64(0), builder.getInt64(1), visit);
}

Value *loadAt(IRBuilderBase &builder, Type *type, Value *base, Value *offset,
              bool fromOtherGang = false) {
  return builder.CreateLoad(type, builder.CreatePtrAdd(base, offset), fromOtherGang);
}

void foldInto(IRBuilderBase &builder, const Reducer &reducer, Value *place, Value *value) {
  builder.CreateStore(reducer.combine(builder, builder.CreateLoad(reducer.type(), place), value),
                      place);
}

/// Gives the leader the group's total of each part in turn.
void reduceParts(IRBuilderBase &builder, Threads &threads, Axes group, const ArrayCopy &array,
                 function_ref<void(const Reducer &, Value *, Value *)> deliver) {
  forEachPart(builder, array, [&](const Reducer &reducer, Value *offset) {
    Value *total =
        threads.reduce(group, reducer, loadAt(builder, reducer.type(), array.copy, offset));
    emitWhen(builder, threads.isLeader(group), [&] { deliver(reducer, offset, total); });
  });
}

/// The offset of each scalar and then of each array, and last the whole size.
Values layOut(IRBuilderBase &builder, ArrayRef<Type *> scalars, ArrayRef<Value *> arrayBytes) {
  Values offsets;
  std::uint64_t fixed = 0;
  for (Type *type : scalars) {
    const DataLayout &layout = builder.GetInsertBlock()->getDataLayout();
    fixed = alignTo(fixed, layout.getABITypeAlign(type));
    offsets.push_back(builder.getInt64(fixed));
    fixed += layout.getTypeAllocSize(type);
  }
  offsets.push_back(builder.getInt64(alignTo(fixed, alignment)));
  for (Value *bytes : arrayBytes)
    offsets.push_back(builder.CreateAnd(builder.CreateAdd(builder.CreateAdd(bytes, offsets.back()),
                                                          builder.getInt64(alignment - 1)),
                                        ~(alignment - 1)));
  return offsets;
}

SmallVector<Type *> typesOf(ArrayRef<Partial> scalars) {
  return to_vector(map_range(scalars, [](const Partial &each) { return each.reducer.type(); }));
}

Values valuesOf(ArrayRef<Partial> scalars) {
  return Values(map_range(scalars, [](const Partial &each) { return each.value; }));
}

Values reduceAll(Threads &threads, Axes group, ArrayRef<Partial> scalars, const Values &values) {
  Values totals;
  for (const auto [scalar, value] : zip_equal(scalars, values))
    totals.push_back(threads.reduce(group, scalar.reducer, value));
  return totals;
}

void storeOnLeader(IRBuilderBase &builder, Threads &threads, Axes group, const Values &values,
                   Value *record, const Values &offsets) {
  emitWhen(builder, threads.isLeader(group), [&] {
    for (const auto [value, offset] : zip_first(values, offsets))
      builder.CreateStore(value, builder.CreatePtrAdd(record, offset));
  });
}

/// Each thread of `group` folds its share of `count` records that other groups have stored.
Values foldShare(IRBuilderBase &builder, Threads &threads, Axes group, ArrayRef<Partial> scalars,
                 Value *records, Value *count, const Values &offsets) {
  // The rest of a GPU is idle meanwhile, so each thread keeps several loads in flight.
  const size_t batch =
      threads.axes() ? std::max<size_t>(loadsInFlight / std::max<size_t>(scalars.size(), 1), 1) : 1;
  Value *apart = threads.count(group);
  const LoopRange steps{threads.rank(group),
                        count,
                        builder.CreateMul(apart, builder.getInt64(batch)),
                        {neverUnroll(builder.getContext())}};
  return emitFor(
      builder, steps,
      Values(map_range(scalars, [](const Partial &each) { return each.reducer.identity(); })),
      [&](Value *first, const Values &before) {
        Values next = before;
        for (size_t number = 0; number < batch; ++number) {
          Value *index =
              builder.CreateAdd(first, builder.CreateMul(apart, builder.getInt64(number)));
          Value *exists = builder.CreateICmpSLT(index, count);
          Value *record = builder.CreatePtrAdd(
              records,
              builder.CreateMul(builder.CreateSelect(exists, index, first), offsets.back()));
          for (const auto [scalar, sum, offset] : zip_first(scalars, next, offsets)) {
            Value *stored = loadAt(builder, sum->getType(), record, offset, true);
            sum = builder.CreateSelect(exists, scalar.reducer.combine(builder, sum, stored), sum);
          }
        }
        return next;
      });
}

/// Gives the leader their totals.
Values foldStored(IRBuilderBase &builder, Threads &threads, Axes group, ArrayRef<Partial> scalars,
                  Value *records, Value *count, const Values &offsets) {
  return reduceAll(threads, group, scalars,
                   foldShare(builder, threads, group, scalars, records, count, offsets));
}

/// Gives the first row of a block the totals of its columns. `slots` has room for each thread.
Values foldRows(IRBuilderBase &builder, Threads &threads, ArrayRef<Partial> scalars, Values values,
                Value *slots) {
  const Axes block = threads.axes();
  Value *row = threads.rank(axisBit(1));
  for (const auto [scalar, value] : zip_equal(scalars, values)) {
    Type *type = scalar.reducer.type();
    const auto slotAt = [&](Value *rank) { return builder.CreateGEP(type, slots, rank); };
    builder.CreateStore(value, slotAt(threads.rank(block)));
    threads.barrier(block);
    Value *lanes = threads.count(axisBit(0));
    const LoopRange others{
        builder.CreateAdd(threads.rank(block), lanes),
        builder.CreateSelect(builder.CreateIsNull(row), threads.count(block), builder.getInt64(0)),
        lanes};
    value = emitFor(builder, others, {value}, [&](Value *rank, const Values &sum) {
      return Values{
          scalar.reducer.combine(builder, sum[0], builder.CreateLoad(type, slotAt(rank)))};
    })[0];
    threads.barrier(block);
  }
  return values;
}

} // namespace

void startArrayReduction(IRBuilderBase &builder, const ArrayCopy &array) {
  forEachPart(builder, array, [&](const Reducer &reducer, Value *offset) {
    builder.CreateStore(reducer.identity(), builder.CreatePtrAdd(array.copy, offset));
  });
}

void finishInGroup(IRBuilderBase &builder, Threads &threads, Axes group, const ArrayCopy &array) {
  threads.barrier(group);
  reduceParts(builder, threads, group, array,
              [&](const Reducer &reducer, Value *offset, Value *total) {
                foldInto(builder, reducer, builder.CreatePtrAdd(array.target, offset), total);
              });
  threads.barrier(group);
}

Value *partialBytes(IRBuilderBase &builder, ArrayRef<Type *> scalars,
                    ArrayRef<Value *> arrayBytes) {
  return layOut(builder, scalars, arrayBytes).back();
}

Values finishInParts(IRBuilderBase &builder, Threads &threads, Axes group,
                     ArrayRef<Partial> scalars, const Parts &parts) {
  const Values offsets = layOut(builder, typesOf(scalars), {});
  Value *records = builder.CreatePtrAdd(
      parts.partials, builder.CreateMul(builder.CreateMul(parts.sum, parts.count), offsets.back()));
  storeOnLeader(builder, threads, group, reduceAll(threads, group, scalars, valuesOf(scalars)),
                builder.CreatePtrAdd(records, builder.CreateMul(parts.index, offsets.back())),
                offsets);
  Value *ticket = builder.CreateGEP(builder.getInt32Ty(), parts.tickets, parts.sum);
  emitReturnUnless(builder, threads.isLast(group, ticket, parts.count));
  Values totals = foldStored(builder, threads, group, scalars, records, parts.count, offsets);
  for (Value *&total : totals)
    total = threads.broadcast(group, total);
  return totals;
}

Values finishColumns(IRBuilderBase &builder, Threads &threads, ArrayRef<Partial> scalars,
                     Value *partials, Value *tickets) {
  using Of = Dimension::Of;
  const Axes rows = axisBit(1);
  std::uint64_t widest = 0;
  for (Type *type : typesOf(scalars))
    widest = std::max<std::uint64_t>(
        widest, builder.GetInsertBlock()->getDataLayout().getTypeAllocSize(type));
  Value *slots = threads.blockMemory(widest * usualBlock);
  const Values ofBlock = foldRows(builder, threads, scalars, valuesOf(scalars), slots);
  Value *parts = threads.size(Dimension{Of::Block, 1});

  const auto meet = [&] {
    const std::array<Dimension, 2> columns{{{Of::Block, 0}, {Of::Thread, 0}}};
    Values offsets = layOut(builder, typesOf(scalars), {});
    Value *records =
        builder.CreatePtrAdd(partials, builder.CreateMul(threads.index(columns), offsets.back()));
    offsets.back() = builder.CreateMul(threads.size(columns), offsets.back());
    Value *own = builder.CreateMul(threads.index(Dimension{Of::Block, 1}), offsets.back());
    storeOnLeader(builder, threads, rows, ofBlock, builder.CreatePtrAdd(records, own), offsets);
    Value *ticket = builder.CreateGEP(builder.getInt32Ty(), tickets, threads.index(columns[0]));
    emitReturnUnless(builder, threads.isLast(threads.axes(), ticket, parts));
    return foldRows(builder, threads, scalars,
                    foldShare(builder, threads, rows, scalars, records, parts, offsets), slots);
  };
  const Values totals = emitIf(builder, builder.CreateICmpNE(parts, builder.getInt64(1)), meet,
                               [&] { return Values(ofBlock); });
  emitReturnUnless(builder, threads.isLeader(rows));
  return totals;
}

Values finishAcrossGangs(IRBuilderBase &builder, Threads &threads, ArrayRef<Partial> scalars,
                         ArrayRef<ArrayCopy> arrays, Value *partials, Value *ticket) {
  const Axes block = threads.axes();
  const Values offsets =
      layOut(builder, typesOf(scalars),
             to_vector(map_range(arrays, [](const ArrayCopy &each) { return each.bytes; })));
  const auto partialsOf = [&](Value *gang) {
    return builder.CreatePtrAdd(partials, builder.CreateMul(gang, offsets.back()));
  };
  const Values ofBlock = reduceAll(threads, block, scalars, valuesOf(scalars));
  Value *gangs = threads.gangCount();

  const auto meet = [&] {
    Value *mine = partialsOf(threads.gangRank());
    storeOnLeader(builder, threads, block, ofBlock, mine, offsets);
    for (size_t index = 0; index < arrays.size(); ++index) {
      Value *start = builder.CreatePtrAdd(mine, offsets[scalars.size() + index]);
      reduceParts(builder, threads, block, arrays[index],
                  [&](const Reducer &, Value *offset, Value *total) {
                    builder.CreateStore(total, builder.CreatePtrAdd(start, offset));
                  });
    }
    emitReturnUnless(builder, threads.isLast(block, ticket, gangs));

    for (size_t index = 0; index < arrays.size(); ++index)
      forEachPart(builder, arrays[index], threads.rank(block), threads.count(block),
                  [&](const Reducer &reducer, Value *offset) {
                    Value *within = builder.CreateAdd(offsets[scalars.size() + index], offset);
                    const Values total = foldShare(builder, threads, 0, {{reducer, nullptr}},
                                                   partials, gangs, {within, offsets.back()});
                    foldInto(builder, reducer, builder.CreatePtrAdd(arrays[index].target, offset),
                             total[0]);
                  });
    if (!arrays.empty())
      threads.barrier(block);
    return foldStored(builder, threads, block, scalars, partials, gangs, offsets);
  };
  const Values totals =
      emitIf(builder,
             arrays.empty() ? builder.CreateICmpNE(gangs, builder.getInt64(1)) : builder.getTrue(),
             meet, [&] {
               threads.barrier(block);
               return Values(ofBlock);
             });
  if (block)
    emitReturnUnless(builder, threads.isLeader(block));
  return totals;
}

} // namespace gangway
