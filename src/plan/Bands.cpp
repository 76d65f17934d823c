#include "plan/Bands.h"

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

/// The parallel loop that is all there is to `outer`, or null.
const CountedLoop *tightChild(Facts &facts, const Variant &variant, const CountedLoop &outer) {
  if (outer.children.size() != 1)
    return nullptr;
  const CountedLoop &inner = *outer.children.front();
  if (!inner.unconditional || !variant.of(inner).parallel ||
      !defersReductions(variant, outer, inner))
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

size_t rectangularDepth(ArrayRef<const CountedLoop *> band) {
  size_t depth = 1;
  while (depth < band.size() && !band.front()->defines(band[depth]->trips))
    ++depth;
  return depth;
}

bool hasPrivateMemory(const Facts &facts, const CountedLoop &loop) {
  return any_of(facts.memory.in(loop), [&](const Access *access) {
    return access->object->perThread || loop.encloses(access->object->scope);
  });
}

std::vector<const CountedLoop *> topLoops(const KernelPlan &kernel) {
  std::vector<const CountedLoop *> loops;
  for (const Item *item : kernel.items)
    append_range(loops, item->loops);
  return loops;
}

} // namespace gangway
