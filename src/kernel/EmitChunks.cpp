// Deals the iterations of a gang loop out in chunks, as `gang(static:)` says.
#include "kernel/Emitter.h"

using namespace llvm;

namespace gangway {

/// Chunk `c` goes to the gang `c % gangs`, whose threads share the iterations of all its chunks.
Values Emitter::iterateInChunks(const CountedLoop &loop, Copies copies, Axes group,
                                const Values &carried) {
  const ArrayRef spread = layout.of(loop).spread;
  const auto clamp = [&](Value *value, std::int64_t least, Value *most) {
    value = builder.CreateBinaryIntrinsic(Intrinsic::smin, value, most);
    return builder.CreateBinaryIntrinsic(Intrinsic::smax, value, builder.getInt64(least));
  };
  Value *count = iterationsOf(loop, *copies.front());
  count = clamp(count, 0, count);
  Value *gang = threads.index(spread.front());
  Value *gangs = threads.size(spread.front());
  Value *chunk = loop.chunk ? (*copies.front())[loop.chunk] : builder.getInt64(1);
  Value *share = builder.CreateUDiv(
      builder.CreateAdd(count, builder.CreateSub(gangs, builder.getInt64(1))), gangs);
  chunk = clamp(builder.CreateSelect(builder.CreateIsNull(chunk), share, chunk), 1, count);
  Value *round = builder.CreateMul(chunk, gangs);
  Value *start = builder.CreateMul(chunk, gang);
  Value *own = builder.CreateAdd(
      builder.CreateMul(builder.CreateUDiv(count, round), chunk),
      clamp(builder.CreateSub(builder.CreateURem(count, round), start), 0, chunk));
  const LoopRange steps{threads.index(spread.drop_front()),
                        own,
                        threads.size(spread.drop_front()),
                        {neverUnroll(into.getContext())}};
  return emitFor(builder, steps, carried, [&](Value *place, const Values &values) {
    Value *first =
        builder.CreateAdd(builder.CreateMul(builder.CreateUDiv(place, chunk), round), start);
    return emitIteration(loop, copies, group,
                         builder.CreateAdd(first, builder.CreateURem(place, chunk)), values);
  });
}

} // namespace gangway
