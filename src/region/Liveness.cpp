#include "region/Liveness.h"

#include "nest/Operations.h"
#include "region/Resolve.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace gangway {
namespace {

struct Uses {
  SmallPtrSet<const Instruction *, 8> reads, calls, kills, saves;
  bool escapes = false;
  bool mapped = false;
};

/// Whether `use` is the target of a copy of all of `variable`.
bool overwrites(const Use &use, const AllocaInst &variable) {
  const auto *copy = dyn_cast<MemIntrinsic>(use.getUser());
  const auto *bytes = copy ? dyn_cast<ConstantInt>(copy->getLength()) : nullptr;
  return bytes && &use == &copy->getRawDestUse() &&
         TypeSize::getFixed(bytes->getZExtValue()) ==
             variable.getAllocationSize(variable.getDataLayout());
}

void collect(const Value *address, const AllocaInst &variable, ArrayRef<Marker> markers,
             Uses &uses) {
  for (const Use &use : address->uses()) {
    const auto *user = cast<Instruction>(use.getUser());
    const auto *store = dyn_cast<StoreInst>(user);
    if (isa<GetElementPtrInst>(user)) {
      collect(user, variable, markers, uses);
    } else if (hasTag(user, tags::savedIndex)) {
      uses.saves.insert(user);
    } else if (overwrites(use, variable) || user->isLifetimeStartOrEnd()) {
      uses.kills.insert(user);
    } else if (isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst, MemIntrinsic>(user)) {
      uses.reads.insert(user);
    } else if (store && use.getOperandNo() == 1) {
      const DataLayout &layout = user->getDataLayout();
      if (layout.getTypeAllocSize(store->getValueOperand()->getType()) ==
          variable.getAllocationSize(layout))
        uses.kills.insert(user);
    } else if (const auto *marker = find_if(markers, [&](auto &each) { return each.call == user; });
               marker != markers.end()) {
      uses.mapped |= mapsAddress(*marker, address);
    } else if (isa<CallBase>(user) && !isMarker(*user)) {
      uses.calls.insert(user);
    } else {
      uses.escapes = true;
    }
  }
}

/// Whether `address` only serves to load and store numbers.
bool isOnlyFollowed(const Value &address) {
  return all_of(address.uses(), [](const Use &use) {
    const User *user = use.getUser();
    if (isa<GetElementPtrInst>(user))
      return isOnlyFollowed(*user);
    if (const auto *store = dyn_cast<StoreInst>(user))
      return use.getOperandNo() == 1 && !store->getValueOperand()->getType()->isPointerTy();
    return (isa<LoadInst>(user) && !user->getType()->isPointerTy()) || isa<ICmpInst>(user) ||
           onlyMarks(*user);
  });
}

/// Whether `value` is a `restrict` parameter or new memory, and goes to one variable alone.
bool isFresh(const Value &value) {
  const auto *parameter = dyn_cast<Argument>(&value);
  return (parameter ? parameter->hasNoAliasAttr() : isNoAliasCall(&value)) &&
         count_if(value.users(), [](const User *user) { return !isa<ICmpInst>(user); }) == 1;
}

/// Whether `pointer` holds a parameter or new memory, and is never copied.
bool isNeverCopied(const AllocaInst &pointer) {
  return all_of(pointer.uses(), [](const Use &use) {
    const auto *user = cast<Instruction>(use.getUser());
    if (const auto *store = dyn_cast<StoreInst>(user))
      return isFresh(*store->getValueOperand());
    return isa<LoadInst>(user) ? isOnlyFollowed(*user)
                               : user->isLifetimeStartOrEnd() || onlyMarks(*user);
  });
}

} // namespace

bool onlyMarks(const User &user) {
  return isMarker(user) && all_of(user.users(), [](const User *each) { return isMarker(*each); });
}

bool mapsAddress(const Marker &marker, const Value *address) {
  return any_of(marker.directive.clauses, [&](const Clause &clause) {
    return !clause.privatises() && marker[clause.base] == address;
  });
}

ScalarUse scalarUseOf(const Marker &construct, const Blocks &body, const Variable &variable,
                      ArrayRef<Marker> markers) {
  const auto *local = dyn_cast<AllocaInst>(construct[variable.address]);
  if (!local)
    return {};
  Uses uses;
  collect(local, *local, markers, uses);
  const auto isInside = [&](const Instruction *use) {
    return body.contains(const_cast<BasicBlock *>(use->getParent()));
  };
  if (variable.kind == Variable::Kind::Aggregate)
    return {.isConfined = !uses.escapes && !uses.mapped && all_of(uses.reads, isInside) &&
                          all_of(uses.calls, isInside)};
  uses.escapes |= !uses.calls.empty() && !variable.neverCaptured;
  ScalarUse result{uses.escapes || uses.mapped ? Liveness::Unknown : Liveness::Dead,
                   uses.escapes || uses.mapped || !uses.calls.empty(), uses.escapes};
  result.isOnlyWay = construct.directive.language == Language::C &&
                     variable.kind == Variable::Kind::Pointer && variable.noAlias &&
                     isNeverCopied(*local);

  SmallPtrSet<const BasicBlock *, 16> seen;
  SmallPtrSet<const Instruction *, 8> restored;
  std::vector<const Instruction *> pending(construct.ends.begin(), construct.ends.end());
  while (!pending.empty()) {
    const Instruction *at = pending.back();
    pending.pop_back();
    for (; at && !uses.kills.contains(at); at = at->getNextNode()) {
      if (uses.reads.contains(at) || uses.calls.contains(at)) {
        result.liveness = Liveness::Read;
        return result;
      }
      if (uses.saves.contains(at) && restored.insert(at).second)
        pending.push_back(at->user_back()->getNextNode());
      // A store in a construct that has its own copy hides the value only until that ends.
      for (const Marker &marker : markers)
        if (marker.call == at && marker.directive.isCompute() &&
            (marker.directive.kind != Directive::Kind::Kernels || marker.directive.isOpenMp))
          for (const CallInst *end : marker.ends)
            if (seen.insert(end->getParent()).second)
              pending.push_back(end);
      if (at->isTerminator())
        for (const BasicBlock *next : successors(at))
          if (seen.insert(next).second)
            pending.push_back(&next->front());
    }
  }
  return result;
}

} // namespace gangway
