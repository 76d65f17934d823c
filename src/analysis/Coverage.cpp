#include "analysis/Coverage.h"

using namespace llvm;

namespace gangway {
namespace {

struct Interval {
  Polynomial begin, end;
  bool dense = true; ///< Every byte of it is touched.

  bool operator==(const Interval &) const = default;
};

/// The loop directly inside `scope` that holds `access`, or null.
const CountedLoop *outermostOf(const Access &access, const CountedLoop *scope) {
  const CountedLoop *loop = access.loop == scope ? nullptr : access.loop;
  while (loop && loop->parent != scope)
    loop = loop->parent;
  return loop;
}

/// The bytes that `access` touches in one iteration of `scope`.
std::optional<Interval> intervalOf(Facts &facts, const Access &access, const CountedLoop *scope) {
  if (!access.offset)
    return std::nullopt;
  Polynomial covered(static_cast<std::int64_t>(access.bytes));
  Interval interval{*access.offset, *access.offset + covered};
  const CountedLoop *outermost = outermostOf(access, scope);
  const auto isFixed = [&](Value *atom) { return !outermost || !outermost->defines(atom); };
  std::multimap<std::int64_t, Polynomial> tripsByStep;
  for (const CountedLoop *loop = access.loop; loop != scope; loop = loop->parent) {
    const std::optional<std::int64_t> step = access.offset->coefficient(loop->counter).asConstant();
    const Polynomial trips = facts.host.tripsOf(*loop);
    if (!step || (*step != 0 && !trips.allAtoms(isFixed)))
      return std::nullopt;
    const Polynomial last = trips - Polynomial(1);
    interval.begin = interval.begin.with(loop->counter, *step < 0 ? last : Polynomial());
    interval.end = interval.end.with(loop->counter, *step > 0 ? last : Polynomial());
    if (*step != 0)
      tripsByStep.emplace(std::abs(*step), trips);
    interval.dense &= *step != 0 || trips.asConstant() > 0;
  }
  for (const auto &[step, trips] : tripsByStep) {
    interval.dense &= covered == Polynomial(step);
    covered = covered * trips;
  }

  if (!interval.begin.allAtoms(isFixed) || !interval.end.allAtoms(isFixed))
    return std::nullopt;
  return interval;
}

/// Whether all executions of `write` in this iteration of `scope` are over when `access` runs.
bool precedes(const Nest &nest, const Access &write, const Access &access,
              const CountedLoop *scope) {
  const CountedLoop *loop = outermostOf(write, scope);
  const BasicBlock *block = loop ? loop->cycle->getHeader() : write.at->getParent();
  if (block == access.at->getParent())
    return !loop && write.at != access.at && write.at->comesBefore(access.at);
  return nest.dominates(block, access.at->getParent()) &&
         (!loop || (!loop->encloses(access.loop) && alwaysHappens(nest, write, loop)));
}

/// The first block of the arm of an `if` with an `else` that goes straight to make `write`, or
/// null.
const BasicBlock *armOf(const Nest &nest, const Access &write, const CountedLoop *scope) {
  const CountedLoop *loop = outermostOf(write, scope);
  if (loop && !alwaysHappens(nest, write, loop))
    return nullptr;
  const BasicBlock *block = loop ? loop->cycle->getHeader() : write.at->getParent();
  for (const BasicBlock *above = nest.dominatorOf(block);
       above && (!scope || nest.loopAt(above) != scope);
       block = std::exchange(above, nest.dominatorOf(above))) {
    if (!nest.loopAt(above) && !above->getSingleSuccessor())
      return above->getTerminator()->getNumSuccessors() == 2 && block->getSinglePredecessor()
                 ? block
                 : nullptr;
  }
  return nullptr;
}

/// Whether an `if` that is over when `access` runs makes `write` in one arm, and covers the same
/// bytes in the other.
bool isMadeEitherWay(Facts &facts, const Access &write, const Access &access,
                     ArrayRef<const Access *> writes, const CountedLoop *scope) {
  const Nest &nest = facts.nest;
  const BasicBlock *arm = armOf(nest, write, scope);
  const BasicBlock *block = access.at->getParent();
  if (!arm || !nest.dominates(arm->getSinglePredecessor(), block) ||
      arm->getSinglePredecessor() == block || nest.dominates(arm, block))
    return false;
  const std::optional<Interval> done = intervalOf(facts, write, scope);
  return done && any_of(writes, [&](const Access *other) {
           const BasicBlock *second =
               !scope || scope->encloses(other->loop) ? armOf(nest, *other, scope) : nullptr;
           return second && second != arm && !nest.dominates(second, block) &&
                  second->getSinglePredecessor() == arm->getSinglePredecessor() &&
                  intervalOf(facts, *other, scope) == done;
         });
}

bool isAtLeast(const Polynomial &first, const Polynomial &second) {
  return (first - second).asConstant() >= 0;
}

bool liesIn(const Interval &interval, std::vector<Interval> written) {
  for (Polynomial reached = interval.begin; !isAtLeast(reached, interval.end);) {
    const auto next = find_if(written, [&](const Interval &each) {
      return isAtLeast(reached, each.begin) && !isAtLeast(reached, each.end);
    });
    if (next == written.end())
      return false;
    reached = next->end;
    written.erase(next);
  }
  return true;
}

} // namespace

std::optional<std::pair<Polynomial, Polynomial>> extentOf(Facts &facts, const Access &access,
                                                          const CountedLoop *scope) {
  const std::optional<Interval> interval = intervalOf(facts, access, scope);
  return interval ? std::optional(std::pair(interval->begin, interval->end)) : std::nullopt;
}

bool alwaysHappens(const Nest &nest, const Access &access, const CountedLoop *scope) {
  for (const CountedLoop *loop = access.loop; loop != scope; loop = loop->parent)
    if (!loop->unconditional)
      return false;
  return nest.alwaysRuns(access.at->getParent());
}

bool isCovered(Facts &facts, const Access &access, ArrayRef<const Access *> writes,
               const CountedLoop *scope, std::uint64_t bytes) {
  std::vector<const CountedLoop *> levels{access.loop};
  while (levels.back() != scope)
    levels.push_back(levels.back()->parent);
  std::vector<Interval> written;
  for (const CountedLoop *level : reverse(levels)) {
    for (const Access *write : writes)
      if ((!level || level->encloses(write->loop)) &&
          (precedes(facts.nest, *write, access, level) ||
           isMadeEitherWay(facts, *write, access, writes, level)))
        if (const std::optional<Interval> done = intervalOf(facts, *write, level);
            done && done->dense)
          written.push_back(*done);
    if (const std::optional<Interval> used = intervalOf(facts, access, level);
        used && liesIn(*used, written))
      return true;
  }
  return bytes && liesIn({Polynomial(), Polynomial(static_cast<std::int64_t>(bytes))}, written);
}

} // namespace gangway
