#include "simt/BlockTally.h"

using namespace llvm;

namespace gangway {
namespace {

std::uint64_t bytesOf(const Tally &tally) {
  return tally.update->getType()->getScalarSizeInBits() / 8;
}

} // namespace

BlockTally::BlockTally(IRBuilderBase &builder, Threads &threads, const Tally &tally, Value *array)
    : builder(builder), threads(threads), tally(tally),
      reducer(tally.fold, tally.update->getType()), array(array),
      counts(threads.blockMemory(tally.slots * tally.replicas * bytesOf(tally))) {
  const Axes block = threads.axes();
  emitFor(builder,
          {threads.rank(block),
           builder.getInt64(tally.slots * tally.replicas),
           threads.count(block),
           {neverUnroll(builder.getContext())}},
          {}, [&](Value *index, const Values &) {
            builder.CreateStore(reducer.identity(),
                                builder.CreateGEP(reducer.type(), counts, index));
            return Values();
          });
  threads.barrier(block);
}

void BlockTally::apply(Value *address, Value *value) {
  builder.CreateAtomicRMW(tally.update->getOperation(), address, value, Align(bytesOf(tally)),
                          AtomicOrdering::Monotonic);
}

void BlockTally::update(Value *address, Value *value, function_ref<void()> direct) {
  Value *offset = builder.CreatePtrDiff(builder.getInt8Ty(), address, array);
  Value *outside = builder.CreateAnd(offset, ~((tally.slots - 1) * bytesOf(tally)));
  emitIf(
      builder, builder.CreateIsNull(outside),
      [&] {
        Value *replica = builder.CreateAnd(threads.rank(threads.axes()), tally.replicas - 1);
        Value *count =
            builder.CreatePtrAdd(builder.CreateGEP(reducer.type(), counts, replica),
                                 builder.CreateMul(offset, builder.getInt64(tally.replicas)));
        if (threads.axes())
          apply(count, value);
        else
          builder.CreateStore(
              reducer.combine(builder, builder.CreateLoad(reducer.type(), count), value), count);
        return Values();
      },
      [&] {
        direct();
        return Values();
      });
}

void BlockTally::finish() {
  const Axes block = threads.axes();
  Type *type = reducer.type();
  threads.barrier(block);
  const Steps slots{threads.rank(block),
                    builder.getInt64(tally.slots),
                    threads.count(block),
                    {neverUnroll(builder.getContext())}};
  emitFor(builder, slots, {}, [&](Value *slot, const Values &) {
    Value *first =
        builder.CreateGEP(type, counts, builder.CreateMul(slot, builder.getInt64(tally.replicas)));
    Value *total = reducer.identity();
    // Each thread starts at a different replica, and so at a different bank.
    for (unsigned replica = 0; replica < tally.replicas; ++replica) {
      Value *index =
          builder.CreateAnd(builder.CreateAdd(slot, builder.getInt64(replica)), tally.replicas - 1);
      total = reducer.combine(builder, total,
                              builder.CreateLoad(type, builder.CreateGEP(type, first, index)));
    }
    Type *bits = builder.getIntNTy(8 * bytesOf(tally));
    emitWhen(builder,
             builder.CreateICmpNE(builder.CreateBitCast(total, bits),
                                  builder.CreateBitCast(reducer.identity(), bits)),
             [&] { apply(builder.CreateGEP(type, array, slot), total); });
    return Values();
  });
}

} // namespace gangway
