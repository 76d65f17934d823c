// Emits, for the CPU, a parallel loop whose iterations go through their inner loop in strips:
//
//     for each strip:
//       for each iteration of the strip: start what the inner loop carries
//       for each iteration of the inner loop:
//         for each iteration of the strip, in SIMD: the inner loop's body
//       for each iteration of the strip: what follows the inner loop
#include "kernel/Emitter.h"

using namespace llvm;

namespace gangway {

void Emitter::emitStrips(const CountedLoop &loop, Copy &copy, const LoopRange &steps) {
  const CountedLoop &inner = *loop.children.front();
  const std::vector<PHINode *> phis = inner.carried();
  const unsigned width = layout.of(loop).strip;
  const Values buffers(map_range(phis, [&](const PHINode *phi) -> Value * {
    return allocateOnEntry(builder, ArrayType::get(phi->getType(), width));
  }));
  Value *zero = builder.getInt64(0);
  Value *one = builder.getInt64(1);

  const auto emitStrip = [&](Value *first, const Values &) {
    Value *count = builder.CreateBinaryIntrinsic(
        Intrinsic::smin, builder.CreateNSWSub(steps.end, first), builder.getInt64(width));
    // `body` takes the values that are carried for an iteration, and returns their new ones.
    const auto forEach = [&](const LoopRange &lanes, function_ref<Values(const Values &)> body) {
      emitFor(builder, lanes, {}, [&](Value *lane, const Values &) {
        copy.values[loop.counter] = builder.CreateNSWAdd(first, lane);
        emitItems(itemsBeforeChild(loop), &copy, 0);
        Values places;
        Values carried;
        for (const auto [phi, buffer] : zip_equal(phis, buffers)) {
          places.push_back(builder.CreateInBoundsGEP(phi->getType(), buffer, lane));
          carried.push_back(inSimdLoop(builder.CreateLoad(phi->getType(), places.back())));
        }
        const Values next = body(carried);
        for (const auto [value, place] : zip(next, places))
          inSimdLoop(builder.CreateStore(value, place));
        return Values();
      });
      accessGroup = nullptr;
    };
    forEach({zero, count, one}, [&](const Values &) {
      return Values(map_range(phis, [&](const PHINode *phi) { return copy[inner.before(phi)]; }));
    });
    emitFor(builder, {zero, copy[inner.trips], one}, {}, [&](Value *index, const Values &) {
      forEach({zero, count, one, {startSimdLoop()}}, [&](const Values &carried) {
        return emitIteration(inner, &copy, 0, index, carried);
      });
      return Values();
    });
    forEach({zero, count, one}, [&](const Values &carried) {
      for (const auto [phi, value] : zip_equal(phis, carried))
        copy.values[phi] = value;
      emitItems(itemsAfterChild(loop), &copy, 0);
      return Values();
    });
    return Values();
  };
  emitFor(builder, {steps.first, steps.end, builder.getInt64(width)}, {}, emitStrip);
}

} // namespace gangway
