#include "analysis/Coverage.h"
#include "rewrite/Rewrites.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace gangway {
namespace {

/// Each of a GPU's quarter of a million threads gets a copy.
constexpr std::uint64_t largestPrivate = 4096;

using Accesses = std::vector<const Access *>;

/// An array or structure that the iterations of `top` may use as a temporary.
class Temporary {
public:
  Temporary(Draft &draft, const CountedLoop &top, const Object &object, std::uint64_t bytes)
      : draft(draft), facts(draft.facts), top(top), object(object), bytes(bytes),
        isKept(!object.capture->isConfined ||
               any_of(facts.memory.accesses, [&](const Access &access) {
                 return access.object == &object && !top.encloses(access.loop);
               })) {}

  /// Finds the innermost loops whose iterations can each have a copy.
  bool findScopes(const CountedLoop &loop) {
    const Accesses accesses = accessesIn(loop);
    const size_t known = scopes.size();
    if (none_of(accesses, [&](const Access *each) { return each->loop == &loop; }) &&
        all_of(loop.children, [&](const CountedLoop *child) { return findScopes(*child); }))
      return true;
    scopes.resize(known);
    scopes.push_back(&loop);
    return canOwn(loop, accesses);
  }

  /// All reads must be redirected first, since a write that is repeated may be a copy.
  void privatise(bool writes) {
    for (const CountedLoop *scope : scopes)
      privatiseIn(*scope, writes);
    draft.remark(top, "Generating implicit private(" + object.name + ")");
  }

private:
  [[nodiscard]] Accesses accessesIn(const CountedLoop &loop) const {
    Accesses accesses = facts.memory.in(loop);
    erase_if(accesses, [&](const Access *each) { return each->object != &object; });
    return accesses;
  }

  /// Whether every iteration of `scope` makes this write, to the same bytes.
  bool isSteady(const Access &write, const CountedLoop &scope) const {
    Polynomial rest = write.offset.value_or(Polynomial());
    for (const CountedLoop *loop = write.loop; loop != top.parent; loop = loop->parent) {
      if (top.defines(loop->trips))
        return false;
      if (loop != &scope && scope.encloses(loop))
        rest = rest.with(loop->counter, Polynomial(1));
    }
    return alwaysHappens(facts.nest, write, &top) &&
           rest.allAtoms([&](Value *atom) { return !top.defines(atom); });
  }

  bool canOwn(const CountedLoop &scope, const Accesses &accesses) const {
    Accesses writes = accesses;
    erase_if(writes, [](const Access *each) { return !each->writes; });
    Accesses steady = writes;
    erase_if(steady, [&](const Access *each) { return !isSteady(*each, scope); });
    return all_of(accesses, [&](const Access *access) {
      if (!access->offset || access->atomic || access->at->isVolatile() ||
          !isa<LoadInst, StoreInst, MemIntrinsic>(access->at))
        return false;
      // The last iteration leaves the serial result only if it writes all that any does.
      return access->reads ? isCovered(facts, *access, writes, &scope, bytes)
                           : !isKept || is_contained(steady, access) ||
                                 isCovered(facts, *access, steady, &scope, bytes);
    });
  }

  AllocaInst *copyFor(const CountedLoop &scope) {
    AllocaInst *&own = copies[&scope];
    if (own)
      return own;
    BasicBlock *body = draft.partsOf(scope).body;
    IRBuilder<> builder(&body->getParent()->getEntryBlock().front());
    own = builder.CreateAlloca(ArrayType::get(builder.getInt8Ty(), bytes), nullptr,
                               object.name + ".own");
    own->setAlignment(Align(64));
    builder.SetInsertPoint(body->getFirstInsertionPt());
    builder.CreateLifetimeStart(own);
    return own;
  }

  void privatiseIn(const CountedLoop &scope, bool writes) {
    for (const Access *access : accessesIn(scope)) {
      if (access->writes != writes)
        continue;
      AllocaInst *own = copyFor(scope);
      Instruction *at = draft[access->at];
      IRBuilder<> builder(at);
      Value *address =
          builder.CreatePtrAdd(own, draft.emit(builder, access->offset.value_or(Polynomial())));
      if (access->writes && isKept) {
        Value *isLast = builder.getTrue();
        for (const CountedLoop *loop = &scope; loop != top.parent; loop = loop->parent)
          isLast = builder.CreateAnd(
              builder.CreateICmpEQ(builder.CreateAdd(draft[loop->counter], builder.getInt64(1)),
                                   draft[loop->trips]),
              isLast);
        at->clone()->insertBefore(
            SplitBlockAndInsertIfThen(isLast, at->getIterator(), false)->getIterator());
      }
      const bool isSecond = isa<StoreInst>(at) || (isa<MemIntrinsic>(at) && access->reads);
      at->setOperand(isSecond ? 1 : 0, address);
    }
  }

  Draft &draft;
  Facts &facts;
  const CountedLoop &top;
  const Object &object;
  std::uint64_t bytes;
  bool isKept; ///< Its last value may be read.
  std::vector<const CountedLoop *> scopes;
  DenseMap<const CountedLoop *, AllocaInst *> copies;
};

} // namespace

bool privatiseArrays(Draft &draft, const CountedLoop &loop) {
  Facts &facts = draft.facts;
  const Verdict &verdict = draft.verdictOf(loop);
  if (verdict.reason.empty() || draft.nest.isDeclaredIndependent(loop) ||
      !all_of(verdict.carried, [](const Carried &each) { return each.exact; }))
    return false;
  Accesses accesses = sharedAccesses(facts, loop);
  std::vector<Temporary> temporaries;
  Tests unused;
  while (const auto found = findDependence(facts, accesses, {loop, Iterations::Order::Different},
                                           Assume::Disjoint, unused)) {
    const Object &object = *found->first->object;
    const auto *bytes = object.capture && !object.capture->isHandle()
                            ? dyn_cast_or_null<ConstantInt>(object.capture->bytes)
                            : nullptr;
    const bool isAliased = any_of(accesses, [&](const Access *each) {
      return each->object != &object &&
             facts.memory.mayAlias(object, *each->object, Assume::Disjoint);
    });
    if (!bytes || bytes->getZExtValue() > largestPrivate || isAliased ||
        !temporaries.emplace_back(draft, loop, object, bytes->getZExtValue()).findScopes(loop))
      return false;
    erase_if(accesses, [&](const Access *each) { return each->object == &object; });
  }
  for (const bool writes : {false, true})
    for (Temporary &temporary : temporaries)
      temporary.privatise(writes);
  return !temporaries.empty();
}

} // namespace gangway
