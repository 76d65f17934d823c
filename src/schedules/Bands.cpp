#include "schedules/Bands.h"

#include "nest/Operations.h"

using namespace llvm;

namespace gangway {
namespace {

/// Whether `inner` merely continues the reductions of `outer`, so that each thread can keep its
/// partial results until both have ended.
bool defersReductions(const Variant &variant, const CountedLoop &outer, const CountedLoop &inner) {
  const std::vector<Carried> &outside = variant.of(outer).carried;
  const auto continues = [&](const Carried &first, const Carried &second) {
    return first.fold == second.fold && inner.before(second.phi) == first.phi &&
           outer.next(first.phi) == second.phi &&
           count_if(first.phi->users(), [&](User *user) { return outer.defines(user); }) == 1 &&
           count_if(second.phi->users(), [&](User *user) { return !inner.defines(user); }) == 1;
  };
  const std::vector<Carried> &inside = variant.of(inner).carried;
  return inner.arrayReductions.empty() &&
         all_of(inside,
                [&](const Carried &second) {
                  return !second.fold || any_of(outside, [&](const Carried &first) {
                    return continues(first, second);
                  });
                }) &&
         all_of(outside, [&](const Carried &first) {
           return any_of(inside, [&](const Carried &second) {
             return first.fold ? continues(first, second) : outer.next(first.phi) == second.phi;
           });
         });
}

/// Whether `value` serves only to start what `loop` carries.
bool onlyStarts(const Instruction &value, const CountedLoop &loop) {
  return all_of(value.uses(), [&](const Use &use) {
    const auto *phi = dyn_cast<PHINode>(use.getUser());
    if (phi && loop.defines(phi))
      return phi->getIncomingBlock(use) == loop.cycle->getLoopPreheader();
    return phi && phi->hasOneUse() && loop.defines(phi->user_back()) && onlyStarts(*phi, loop);
  });
}

/// The parallel loop that is all there is to `outer`, or null.
const CountedLoop *tightChild(Facts &facts, const Variant &variant, const CountedLoop &outer) {
  if (outer.children.size() != 1)
    return nullptr;
  const CountedLoop &inner = *outer.children.front();
  // A gang takes its iterations of collapsed loops in their order, whatever they carry.
  const bool isInOrder = variant.of(inner).perGang && inner.place > 0;
  if (!inner.unconditional ||
      (!isInOrder && (!variant.of(inner).parallel || !defersReductions(variant, outer, inner))))
    return nullptr;
  if (isNotWorthATest(facts, variant, inner) &&
      scatterOf(facts, inner, inner) >= scatterOf(facts, outer, inner))
    return nullptr;
  for (const Item &item : outer.body)
    if (!item.loop && any_of(item.instructions(), [&](const Instruction *each) {
          return hasEffect(*each) || !facts.memory.isUnchanged(*each, &outer, variant.assume);
        }))
      return nullptr;
  const bool sharesMemory = any_of(facts.memory.objects, [&](const Object &object) {
    return object.kind == Object::Kind::Private && object.scope == &outer && object.written &&
           !object.perThread;
  });
  return sharesMemory ? nullptr : &inner;
}

} // namespace

Band bandFrom(Facts &facts, const Variant &variant, const CountedLoop &outer) {
  Band band{&outer};
  while (const CountedLoop *inner = tightChild(facts, variant, *band.back()))
    band.push_back(inner);
  return band;
}

bool isNotWorthATest(Facts &facts, const Variant &variant, const CountedLoop &loop) {
  return loop.children.empty() && !variant.of(loop).tests.empty() && isShort(facts, loop);
}

size_t rectangularDepth(const Facts &facts, const Variant &variant, const Band &band) {
  size_t depth = 1;
  while (depth < band.size() &&
         facts.memory.isInvariant(band[depth]->trips, *band.front(), variant.assume))
    ++depth;
  return depth;
}

const CountedLoop *soleInnerLoop(const Facts &facts, const Variant &variant,
                                 const CountedLoop &loop) {
  const CountedLoop *inner = loop.children.size() == 1 ? loop.children.front() : nullptr;
  if (!inner || !inner->unconditional || loop.defines(inner->trips))
    return nullptr;
  for (const Item &item : itemsBeforeChild(loop))
    for (const Instruction *each : item.instructions())
      if (hasEffect(*each) ||
          (!facts.memory.isUnchanged(*each, inner, variant.assume) && !onlyStarts(*each, *inner)))
        return nullptr;
  return inner;
}

bool isPlainBand(Facts &facts, const Band &band) {
  return !hasPrivateMemory(facts, *band.front()) && all_of(band, [&](const CountedLoop *loop) {
    return loop->carried().empty() && loop->arrayReductions.empty() &&
           facts.host.has(facts.host.tripsOf(*loop));
  });
}

bool crosses(Facts &facts, const CountedLoop &slow, const CountedLoop &fast,
             const CountedLoop &within) {
  return any_of(facts.memory.in(within), [&](const Access *access) {
    const auto stepOf = [&](const CountedLoop &loop) {
      return access->offset ? std::abs(facts.host.sample(access->offset->coefficient(loop.counter)))
                            : 0;
    };
    return stepOf(slow) == static_cast<std::int64_t>(access->bytes) && stepOf(fast) > stepOf(slow);
  });
}

bool hasPrivateMemory(const Facts &facts, const CountedLoop &loop) {
  return any_of(facts.memory.in(loop), [&](const Access *access) {
    return access->object->perThread || loop.encloses(access->object->scope) ||
           (access->writes && hasTag(access->object->root, tags::gangPrivate));
  });
}

} // namespace gangway
