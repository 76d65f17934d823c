// Numbers the iterations of collapsed loops together, and finds their counters from such a number.
#include "kernel/Emitter.h"

using namespace llvm;

namespace gangway {

/// `loop` and those collapsed with it, the one whose counter changes fastest first.
static std::vector<const CountedLoop *> fastestFirst(const Layout &layout,
                                                     const CountedLoop &loop) {
  const LoopLayout &placed = layout.of(loop);
  std::vector<const CountedLoop *> order(placed.collapsed.rbegin(), placed.collapsed.rend());
  order.push_back(&loop);
  if (placed.fastest) {
    erase(order, placed.fastest);
    order.insert(order.begin(), placed.fastest);
  }
  return order;
}

/// Computes before `loop` a value that does not vary in it.
Value *Emitter::emitAhead(Value *value, const CountedLoop &loop, Copy &copy) {
  if (!loop.defines(value) || copy.given.contains(value))
    return copy[value];
  auto &instruction = *cast<Instruction>(value);
  for (Value *operand : instruction.operand_values())
    emitAhead(operand, loop, copy);
  Value *made = clone(instruction, copy);
  return copy.given[value] = copy.values[value] = made;
}

/// Of `loop` and those collapsed with it. An inner bound is loaded only if its loop is reached.
Value *Emitter::iterationsOf(const CountedLoop &loop, const Copy &copy) {
  Value *zero = builder.getInt64(0);
  Value *count = collapsedTrips[&loop] = tripsOf(loop, copy);
  for (const CountedLoop *inner : layout.of(loop).collapsed) {
    Copy ahead = copy;
    const auto find = [&] { return Values{emitAhead(inner->trips, loop, ahead)}; };
    const Values trips = loop.defines(inner->trips)
                             ? emitIf(builder, builder.CreateICmpSGT(count, zero), find,
                                      [&] { return Values{zero}; })
                             : find();
    collapsedTrips[inner] = trips[0];
    count =
        builder.CreateMul(count, builder.CreateBinaryIntrinsic(Intrinsic::smax, trips[0], zero));
  }
  return count;
}

/// In the order of fastestFirst.
Values Emitter::countersOf(const CountedLoop &loop, Value *index) {
  const std::vector<const CountedLoop *> order = fastestFirst(layout, loop);
  Values counters;
  for (const CountedLoop *each : drop_end(order)) {
    counters.push_back(builder.CreateURem(index, collapsedTrips.at(each)));
    index = builder.CreateUDiv(index, collapsedTrips.at(each));
  }
  counters.push_back(index);
  return counters;
}

void Emitter::setCounters(const CountedLoop &loop, Copy &copy, const Values &counters) const {
  for (const auto [each, counter] : zip_equal(fastestFirst(layout, loop), counters))
    copy.values[each->counter] = counter;
}

Values Emitter::emitIteration(const CountedLoop &loop, Copies copies, Axes group, Value *index,
                              const Values &carried) {
  const Values counters = countersOf(loop, index);
  for (Copy *copy : copies)
    setCounters(loop, *copy, counters);
  return emitBody(loop, copies, group, carried);
}

} // namespace gangway
