#include "analysis/Coverage.h"
#include "analysis/GangLoops.h"
#include "rewrite/Rewrites.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace gangway {
namespace {

/// Each of a GPU's quarter of a million threads gets a copy.
constexpr std::uint64_t largestPrivate = 4096;

using Accesses = std::vector<const Access *>;

/// An array or structure that the iterations of `top` may use as a temporary. If `bytes` is 0, a
/// copy holds just the part that an iteration writes.
class Temporary {
public:
  Temporary(Draft &draft, const CountedLoop &top, const Object &object, std::uint64_t bytes,
            bool isKept)
      : draft(draft), facts(draft.facts), top(top), object(object), bytes(bytes), isKept(isKept) {}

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

  [[nodiscard]] bool isOf(const Object &other) const { return &object == &other; }

  /// All reads must be redirected first, since a write that is repeated may be a copy.
  void privatise(bool writes) {
    for (const CountedLoop *scope : scopes)
      privatiseIn(*scope, writes);
    draft.remark(top, "Generating implicit private(" + object.name + ")");
  }

private:
  using Extents = std::vector<std::pair<Polynomial, Polynomial>>;
  /// Its first byte stands for the offset `origin + start`.
  struct Copy {
    AllocaInst *storage = nullptr;
    Polynomial origin;
    Value *start = nullptr;
  };

  [[nodiscard]] Accesses accessesIn(const CountedLoop &loop) const {
    Accesses accesses = facts.memory.in(loop);
    erase_if(accesses, [&](const Access *each) { return each->object != &object; });
    return accesses;
  }

  /// Whether every iteration of `scope` makes this write, to the same bytes.
  bool isSteady(const Access &write, const CountedLoop &scope) const {
    Polynomial rest = write.offset.value_or(Polynomial());
    for (const CountedLoop *loop = write.loop; loop != top.parent; loop = loop->parent) {
      if (top.defines(loop->trips) && !facts.host.has(loop->trips))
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
    return (bytes || extentsIn(scope)) && all_of(accesses, [&](const Access *access) {
             if (!access->offset || access->atomic || access->at->isVolatile() ||
                 !isa<LoadInst, StoreInst, MemIntrinsic>(access->at))
               return false;
             // The last iteration leaves the serial result only if it writes all that any does.
             return access->reads ? isCovered(facts, *access, writes, &scope, bytes)
                                  : !isKept || is_contained(steady, access) ||
                                        isCovered(facts, *access, steady, &scope, bytes);
           });
  }

  /// What each write of `scope` covers. The first starts where all are measured from, and the host
  /// can compute the distances from there.
  std::optional<Extents> extentsIn(const CountedLoop &scope) const {
    const auto isInput = [&](Value *atom) {
      return facts.host.has(atom) && cast<Instruction>(atom)->getParent()->isEntryBlock();
    };
    Extents extents;
    for (const Access *access : accessesIn(scope)) {
      if (!access->writes)
        continue;
      const auto extent = extentOf(facts, *access, &scope);
      if (!extent)
        return std::nullopt;
      extents.push_back(*extent);
      const Polynomial &origin = extents.front().first;
      if (!(extent->first - origin).allAtoms(isInput) ||
          !(extent->second - origin).allAtoms(isInput) ||
          !origin.allAtoms([&](Value *atom) { return !top.defines(atom); }))
        return std::nullopt;
    }
    return extents;
  }

  const Copy &copyFor(const CountedLoop &scope) {
    Copy &copy = copies[&scope];
    if (copy.storage)
      return copy;
    BasicBlock *body = draft.partsOf(scope).body;
    IRBuilder<> builder(body->getParent()->getEntryBlock().getTerminator());
    copy.start = builder.getInt64(0);
    Value *end = builder.getInt64(0);
    for (const auto &[index, extent] :
         enumerate(bytes ? Extents() : extentsIn(scope).value_or(Extents()))) {
      if (index == 0)
        copy.origin = extent.first;
      const auto widen = [&](Intrinsic::ID which, Value *edge, const Polynomial &offset) {
        Value *other = draft.emit(builder, offset - copy.origin);
        return builder.CreateBinaryIntrinsic(which, edge, other);
      };
      copy.start = widen(Intrinsic::smin, copy.start, extent.first);
      end = widen(Intrinsic::smax, end, extent.second);
    }
    copy.storage =
        bytes ? builder.CreateAlloca(ArrayType::get(builder.getInt8Ty(), bytes))
              : builder.CreateAlloca(builder.getInt8Ty(), builder.CreateSub(end, copy.start));
    copy.storage->setName(object.name + ".own");
    copy.storage->setAlignment(Align(bytes ? 64 : 16));
    builder.SetInsertPoint(body->getFirstInsertionPt());
    builder.CreateLifetimeStart(copy.storage);
    return copy;
  }

  void privatiseIn(const CountedLoop &scope, bool writes) {
    for (const Access *access : accessesIn(scope)) {
      if (access->writes != writes)
        continue;
      const Copy &own = copyFor(scope);
      Instruction *at = draft[access->at];
      IRBuilder<> builder(at);
      Value *offset = draft.emit(builder, access->offset.value_or(Polynomial()) - own.origin);
      Value *address = builder.CreatePtrAdd(own.storage, builder.CreateSub(offset, own.start));
      if (!bytes && isa<LoadInst, StoreInst>(at))
        setLoadStoreAlignment(
            at, std::min(getLoadStoreAlignment(at), commonAlignment(Align(16), access->bytes)));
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
  std::map<const CountedLoop *, Copy> copies;
};

/// Of a variable, or of the copy that an outer loop has of one; 0 if it is not a constant.
std::uint64_t fixedSizeOf(const Object &object) {
  if (const auto *own = dyn_cast_or_null<AllocaInst>(object.root); own && !object.perThread)
    return own->getAllocationSize(own->getDataLayout()).value_or(TypeSize::getZero());
  const auto *size = object.capture && !object.capture->isHandle()
                         ? dyn_cast_or_null<ConstantInt>(object.capture->bytes)
                         : nullptr;
  return size ? size->getZExtValue() : 0;
}

/// Whether what `loop` leaves in `object` may be read.
bool outlives(const Facts &facts, const Object &object, const CountedLoop &loop) {
  const bool isLocal = object.capture ? object.capture->isConfined
                                      : object.kind == Object::Kind::Private && !object.escapes;
  return !isLocal || any_of(facts.memory.accesses, [&](const Access &access) {
    return access.object == &object && !loop.encloses(access.loop);
  });
}

/// Racing gangs are run loop by loop, and then have no private arrays. One that is only scratch to
/// each gang loop can belong to the iterations instead.
bool privatiseScratchOfGangs(Draft &draft, const CountedLoop &loop) {
  Facts &facts = draft.facts;
  bool changed = false;
  for (const Object &object : facts.memory.objects) {
    if (object.kind != Object::Kind::Private || object.scope || object.perThread || object.escapes)
      continue;
    SmallPtrSet<const CountedLoop *, 4> users;
    for (const Access &access : facts.memory.accesses)
      if (access.object == &object)
        users.insert(gangLoopAround(draft.nest, access.loop));
    if (!users.contains(&loop) || !all_of(users, [&](const CountedLoop *user) {
          return user && Temporary(draft, *user, object, 0, false).findScopes(*user);
        }))
      continue;
    Temporary scratch(draft, loop, object, 0, false);
    scratch.findScopes(loop);
    for (const bool writes : {false, true})
      scratch.privatise(writes);
    changed = true;
  }
  return changed;
}

} // namespace

bool privatiseArrays(Draft &draft, const CountedLoop &loop) {
  Facts &facts = draft.facts;
  const Verdict &verdict = draft.verdictOf(loop);
  if (facts.gangsRace && verdict.parallel)
    return privatiseScratchOfGangs(draft, loop);
  const bool declared = draft.nest.isDeclaredIndependent(loop);
  if (verdict.reason.empty() || facts.isTrusted(loop) ||
      !all_of(verdict.carried, [&](const Carried &each) {
        return each.exact || each.kind == Carried::Kind::Reduced ||
               (declared && each.kind != Carried::Kind::Dependent);
      }))
    return false;
  Accesses accesses = inDoubt(facts, loop, sharedAccesses(facts, loop));
  std::vector<Temporary> temporaries;
  Tests unused;
  while (const auto found = findDependence(facts, accesses, {loop, Iterations::Order::Different},
                                           Assume::Disjoint, unused)) {
    const Object &object = *found->first->object;
    const std::uint64_t size = fixedSizeOf(object);
    const std::uint64_t bytes = size <= largestPrivate ? size : 0;
    const bool isAliased = any_of(sharedAccesses(facts, loop), [&](const Access *each) {
      return each->object != &object &&
             facts.memory.mayAlias(object, *each->object, Assume::Disjoint);
    });
    // Where the user asked for a parallel loop, copies of any size are worth their memory.
    const bool isPrivatised =
        (bytes || (declared && object.kind != Object::Kind::Indirect)) && !isAliased &&
        temporaries.emplace_back(draft, loop, object, bytes, outlives(facts, object, loop))
            .findScopes(loop);
    if (!isPrivatised && !declared)
      return false;
    if (!isPrivatised && !temporaries.empty() && temporaries.back().isOf(object))
      temporaries.pop_back();
    erase_if(accesses, [&](const Access *each) { return each->object == &object; });
  }
  for (const bool writes : {false, true})
    for (Temporary &temporary : temporaries)
      temporary.privatise(writes);
  return !temporaries.empty();
}

} // namespace gangway
