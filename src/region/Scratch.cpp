#include "region/Scratch.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace gangway {
namespace {

bool isLocal(const Value *object) {
  const auto *global = dyn_cast<GlobalVariable>(object);
  return isa<AllocaInst>(object) ||
         (global && global->hasLocalLinkage() && !global->getInitializer()->needsRelocation());
}

bool calls(const Value *value, ArrayRef<StringRef> names) {
  const auto *call = dyn_cast<CallBase>(value);
  const Function *callee = call ? call->getCalledFunction() : nullptr;
  return callee && callee->isDeclaration() && is_contained(names, callee->getName());
}

/// Follows a local array, or a local pointer or descriptor of memory that the function allocates,
/// to all that could read it.
class Readers {
public:
  Readers(const Region &region, const Capture &capture)
      : region(region), capture(capture), host(region.construct.host()) {
    reachable.insert_range(depth_first(&host));
    Value *object = objectOf(capture.address);
    areKnown = isLocal(object) && !capture.parent;
    pending.insert({object, capture.isHandle() ? Role::Holder : Role::Data});
  }

  /// Whether only the region does, and by this one name.
  bool areOnlyRegion() {
    for (size_t next = 0; areKnown && next < pending.size(); ++next) {
      const auto [value, role] = pending[next];
      areKnown = all_of(value->uses(), [&](const Use &use) { return follow(use, role); });
    }
    // Where pointers are swapped, the next run of the region reads the array through the other.
    return areKnown && none_of(region.captures, [&](const Capture &other) {
             return &other != &capture && other.address && isReached(objectOf(other.address));
           });
  }

private:
  enum Role : std::uint8_t {
    Data,   ///< An address in the array, or a descriptor in a register.
    Holder, ///< The address of a variable that holds one.
  };

  bool isReached(const Value *value) const {
    return pending.contains({value, Data}) || pending.contains({value, Holder});
  }

  bool add(const Value *value, Role role) {
    pending.insert({value, role});
    return true;
  }

  bool addHolder(Value *address) {
    return isLocal(objectOf(address)) && add(objectOf(address), Holder);
  }

  /// For what is stored in a holder: it must be new memory, or come from another holder.
  bool addOrigin(Value *value) {
    if (!value->getType()->isPointerTy() && !value->getType()->isAggregateType())
      return true;
    if (auto *constant = dyn_cast<Constant>(value))
      return !constant->needsRelocation();
    if (auto *load = dyn_cast<LoadInst>(value))
      return addHolder(load->getPointerOperand());
    if (isa<InsertValueInst, ExtractValueInst>(value))
      return all_of(cast<User>(value)->operand_values(),
                    [&](Value *each) { return addOrigin(each); }) &&
             add(value, Data);
    return calls(value, {"malloc", "calloc", "acc_malloc", "_Znam"}) && add(value, Data);
  }

  bool isHarmless(const CallBase &marker, const Use &use) const {
    const Directive directive = directiveOf(marker);
    const bool isOwn =
        &marker == region.marker.call ||
        any_of(region.joined, [&](const auto *each) { return each->call == &marker; });
    const auto isUsed = [&](Operand operand) {
      return operand && marker.getArgOperand(operand.index + 1) == use.get();
    };
    using enum Clause::Kind;
    return (isOwn || is_contained({Directive::Kind::Data, Directive::Kind::EnterData,
                                   Directive::Kind::ExitData},
                                  directive.kind)) &&
           all_of(directive.clauses, [&](const Clause &clause) {
             return !isUsed(clause.base) ||
                    is_contained({Create, CopyIn, Present, DevicePtr, Delete}, clause.kind);
           });
  }

  /// Whether an access to a holder may pass the pointer off as a number, as one to a union or an
  /// atomic does. The later fields of a descriptor really are numbers.
  bool mayHidePointer(const Instruction &access) const {
    const Type *type = getLoadStoreType(&access);
    return !type->isPointerTy() && !type->isAggregateType() &&
           (region.construct.language != Language::Fortran ||
            isLocal(getLoadStorePointerOperand(&access)));
  }

  bool follow(const Use &use, Role role) {
    User *user = use.getUser();
    auto *instruction = dyn_cast<Instruction>(user);
    if (!instruction)
      return isa<GEPOperator>(user) && add(user, role);
    if (instruction->getFunction() != &host)
      return false;
    // The body of a construct is known by its marker.
    if (!reachable.contains(instruction->getParent()) || isa<ICmpInst>(user) ||
        instruction->isLifetimeStartOrEnd())
      return true;
    if (isMarker(*user))
      return isHarmless(*cast<CallBase>(user), use);
    const bool hasAddress = user->getType()->isPointerTy() || user->getType()->isAggregateType();
    if (isa<GetElementPtrInst, InsertValueInst, ExtractValueInst>(user))
      return !hasAddress || add(user, role);
    if (isa<PtrToIntInst>(user))
      return all_of(user->users(), IsaPred<ICmpInst>);
    if (role == Holder && isa<LoadInst, StoreInst>(user) && mayHidePointer(*instruction))
      return false;
    if (isa<LoadInst>(user))
      return role == Holder && (!hasAddress || add(user, Data));
    if (auto *store = dyn_cast<StoreInst>(user))
      return use.getOperandNo() == 1 ? role == Data || addOrigin(store->getValueOperand())
                                     : role == Data && addHolder(store->getPointerOperand());
    if (auto *copy = dyn_cast<MemTransferInst>(user))
      return role == Holder && addHolder(copy->getRawDest()) && addHolder(copy->getRawSource());
    if (role == Holder)
      return use.getOperandNo() == 0 &&
             calls(user, {"_FortranAAllocatableSetBounds", "_FortranAAllocatableAllocate",
                          "_FortranAAllocatableDeallocate"});
    return isa<MemSetInst>(user) || calls(user, {"free", "acc_free", "_ZdaPv"});
  }

  const Region &region;
  const Capture &capture;
  const Function &host;
  SmallPtrSet<const BasicBlock *, 32> reachable;
  SetVector<std::pair<const Value *, Role>> pending;
  bool areKnown;
};

} // namespace

void findScratch(Region &region, const Facts &facts) {
  for (Capture &capture : region.captures) {
    const Object *object = facts.memory.objectOf(capture);
    capture.scratch = Capture::Scratch::No;
    if (!object || !object->read || !object->written || capture.sharing != Capture::Sharing::Shared)
      continue;
    if (Readers(region, capture).areOnlyRegion())
      capture.scratch = Capture::Scratch::Always;
    else if (capture.clause && capture.clause->kind == Clause::Kind::Create)
      capture.scratch = Capture::Scratch::IfAbsent;
  }
}

} // namespace gangway
