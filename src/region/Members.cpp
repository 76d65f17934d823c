#include "region/Members.h"

#include "nest/Nest.h"
#include "nest/Operations.h"
#include "nest/Simplify.h"
#include "region/Descriptors.h"
#include "region/LoadedBounds.h"
#include "region/MemberLoops.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace gangway {
namespace {

/// A lambda may hold a reference to a container, which holds the pointer.
constexpr unsigned deepest = 4;
constexpr std::int64_t pointerBytes = 8;

/// Reading a member of an object that is present costs a wait for the device, so this is kept to
/// objects that seldom are.
bool isLikelyAbsent(const Capture &capture) {
  if (capture.sharing != Capture::Sharing::Shared || capture.isDescriptorMember())
    return false;
  if (capture.parent)
    return isLikelyAbsent(*capture.parent);
  const auto *argument = dyn_cast<Argument>(capture.address);
  return capture.variable.kind == Variable::Kind::Aggregate && !capture.clause &&
         !capture.enclosing && !capture.variable.optional && !capture.variable.onDevice &&
         capture.variable.element.category == ElementType::Category::Other &&
         (capture.variable.closure || capture.membersAreMapped ||
          isa<AllocaInst>(capture.address) || (argument && argument->hasByValAttr()));
}

Capture &memberOf(Region &region, const Capture &parent, std::uint64_t offset, bool isEmbedded) {
  for (Capture &each : region.captures)
    if (each.parent == &parent && each.offsetInParent == offset && each.isEmbedded == isEmbedded &&
        !each.isReadAtOnce)
      return each;
  return addMember(region, parent, offset, isEmbedded);
}

/// Whether it is a word of a vector or a span, or a pointer on the way to one.
bool isOfContainer(const Region &region, const LoadInst &load, const Capture &parent,
                   std::int64_t offset) {
  const std::optional<PlacedMember> placed = memberAt(region, parent, offset);
  if (!placed || region.construct.language != Language::C || parent.isOnDevice ||
      parent.sharing != Capture::Sharing::Shared ||
      offset % pointerBytes != placed->start % pointerBytes)
    return false;
  const bool isLength =
      placed->member->kind == TypeLayout::Member::Kind::Span && offset > placed->start;
  return (isLength ? load.getType()->isIntegerTy(64) : load.getType()->isPointerTy()) &&
         (placed->member->hasExtent() || leadsToExtents(placed->target));
}

/// What takes the place of a load from `offset` in the data of `parent`.
Value *readMember(Region &region, IRBuilderBase &builder, Type *type, const Capture &parent,
                  std::uint64_t offset) {
  const std::optional<PlacedMember> placed =
      memberAt(region, parent, static_cast<std::int64_t>(offset));
  const bool isInContainer = placed && placed->member->hasExtent() &&
                             region.construct.language == Language::C &&
                             std::cmp_greater(offset, placed->start);
  if (!type->isPointerTy() && isInContainer) {
    Capture &length = addMember(region, parent, offset, true);
    length.bytes = builder.getInt64(pointerBytes);
    length.isReadAtOnce = true;
    return region.read(builder, {Input::Kind::Word, type, &length});
  }
  if (!type->isPointerTy())
    return region.read(
        builder, {parent.parent ? Input::Kind::Word : Input::Kind::Scalar, type, &parent, offset});
  const Capture &own = memberOf(region, parent, offset, false);
  if (!isInContainer || placed->start < 0)
    return region.read(builder, {Input::Kind::Data, type, &own});
  // The end of a vector is in the same copy as its start.
  const Capture &start = memberOf(region, parent, placed->start, false);
  Value *data = region.read(builder, {Input::Kind::Data, type, &start});
  return builder.CreateInBoundsPtrAdd(data, region.read(builder, {.kind = Input::Kind::Distance,
                                                                  .type = builder.getInt64Ty(),
                                                                  .capture = &own,
                                                                  .origin = &start}));
}

/// Makes the size of a range in a member's data, and the test of whether it is empty, values that
/// the host has.
void foldSizes(Region &region) {
  using namespace PatternMatch;
  for (Instruction &instruction : make_early_inc_range(instructions(*region.function))) {
    Value *end = nullptr;
    Value *start = nullptr;
    CmpPredicate test;
    const bool isSize =
        instruction.getType()->isIntegerTy(64) &&
        match(&instruction, m_Sub(m_PtrToInt(m_Value(end)), m_PtrToInt(m_Value(start))));
    if (!isSize && !(match(&instruction, m_ICmp(test, m_Value(end), m_Value(start))) &&
                     ICmpInst::isEquality(test)))
      continue;
    if (!isSize && isa<GetElementPtrInst>(start))
      std::swap(start, end);
    auto *step = dyn_cast<GetElementPtrInst>(end);
    const Input *input =
        step && step->getPointerOperand() == start ? region.inputOf(start) : nullptr;
    if (!input || !input->capture || !input->capture->member)
      continue;
    IRBuilder<> builder(&instruction);
    Value *bytes = emitGEPOffset(&builder, step->getDataLayout(), step);
    instruction.replaceAllUsesWith(isSize ? bytes
                                          : builder.CreateICmp(test, bytes, builder.getInt64(0)));
  }
  removeDeadCode(*region.function);
}

void liftLoads(Region &region, TrustedCalls &trusted) {
  Function &function = *region.function;
  for (unsigned depth = 0; depth < deepest; ++depth) {
    std::vector<std::tuple<LoadInst *, const Capture *, std::int64_t>> members;
    std::optional<Changes> found;
    const auto changes = [&]() -> Changes & { return found ? *found : found.emplace(region); };
    std::optional<bool> storesAddresses;
    const auto keepsAddresses = [&] {
      if (!storesAddresses)
        storesAddresses = mayStoreAddresses(region);
      return !*storesAddresses;
    };
    for (Instruction &instruction : instructions(function)) {
      auto *load = dyn_cast<LoadInst>(&instruction);
      if (!load || !load->isSimple())
        continue;
      std::int64_t offset = 0;
      const Input *input = region.inputOf(GetPointerBaseWithConstantOffset(
          load->getPointerOperand(), offset, load->getDataLayout()));
      if (!input || input->kind != Input::Kind::Data || offset < 0)
        continue;
      const Capture &parent = *input->capture;
      // Reals are in no subscript, but a closure that is all in registers need not be copied.
      if (const Type *type = load->getType();
          !type->isIntOrPtrTy() &&
          !(parent.variable.closure && (type->isFloatTy() || type->isDoubleTy())))
        continue;
      // No extent could be told of these as pointers, so the runtime sees to them.
      if (const auto placed = memberAt(region, parent, offset);
          placed && (placed->member->kind == TypeLayout::Member::Kind::Count ||
                     placed->member->kind == TypeLayout::Member::Kind::Allocatable ||
                     (placed->member->leadsToBase && placed->member->elementBytes == 0 &&
                      !parent.isOnDevice && !parent.isMappedInParts)))
        continue;
      if (isOfContainer(region, *load, parent, offset)
              ? keepsAddresses() || (!changes().mayChange(*load, parent, offset) &&
                                     !changes().calleesMayChange(*load, parent, offset))
              : isLikelyAbsent(parent) && !changes().mayChange(*load, parent, offset))
        members.emplace_back(load, &parent, offset);
    }
    for (const auto &[load, parent, offset] : members) {
      if (found)
        found->relyOn(*load, trusted);
      IRBuilder<> builder(&*function.getEntryBlock().getFirstInsertionPt());
      load->replaceAllUsesWith(readMember(region, builder, load->getType(), *parent, offset));
    }
    for (const auto &[load, parent, offset] : members)
      load->eraseFromParent();
    if (members.empty())
      break;
    simplify(function);
    foldSizes(region);
  }
}

std::string nameOfMember(const Capture &parent, StringRef path) {
  if (parent.variable.isThis && path.consume_front("."))
    return path.str();
  const bool isPointer = parent.variable.kind == Variable::Kind::Pointer;
  const bool isElement = parent.member && parent.member->hasExtent();
  if (isElement && !path.starts_with("[") && !path.starts_with("%"))
    return parent.variable.name + "[0]" + path.str();
  return parent.variable.name + (isPointer && path.consume_front(".") ? "->" : "") + path.str();
}

/// A use of the address of a member, other than to find a member of that.
struct MemberUse {
  Use *use;
  std::uint64_t offset;
};

void findMemberUses(Value &address, std::uint64_t offset, std::vector<MemberUse> &found) {
  for (Use &use : address.uses()) {
    auto *step = dyn_cast<GetElementPtrInst>(use.getUser());
    const Type *type = step ? step->getSourceElementType() : nullptr;
    // The members of a global are at constant numbers of bytes.
    if (APInt distance(64, 0); step && (type->isStructTy() || type->isIntegerTy(8)) &&
                               step->accumulateConstantOffset(step->getDataLayout(), distance) &&
                               distance.isNonNegative())
      findMemberUses(*step, offset + distance.getZExtValue(), found);
    else
      found.push_back({&use, offset});
  }
}

/// Only Fortran's types tell the members: Clang makes up others to suit an initial value.
Type *typeOfStructure(const Region &region, const Capture &whole, const Value &data) {
  if (region.construct.language != Language::Fortran)
    return nullptr;
  if (const auto *global = dyn_cast<GlobalVariable>(whole.address); global && !whole.isHandle())
    return global->getValueType();
  for (const User *user : data.users())
    if (const auto *step = dyn_cast<GetElementPtrInst>(user);
        step && step->getSourceElementType()->isStructTy())
      return step->getSourceElementType();
  return nullptr;
}

/// How far from the start of its member a use can reach, or 0 if that is unknown.
std::uint64_t reachOf(const MemberUse &member, Type *structure) {
  const auto *user = cast<Instruction>(member.use->getUser());
  const DataLayout &layout = user->getDataLayout();
  if (getLoadStorePointerOperand(user) == member.use->get())
    return layout.getTypeStoreSize(getLoadStoreType(user));
  const auto *step = dyn_cast<GetElementPtrInst>(user);
  if (!step)
    return 0;
  Type *type = structure;
  std::uint64_t offset = member.offset;
  if (!structure) {
    const auto *first = dyn_cast<ConstantInt>(step->getOperand(1));
    type = first && first->isZero() ? step->getSourceElementType() : nullptr;
    offset = 0;
  }
  for (StructType *outer;
       (outer = dyn_cast_or_null<StructType>(type)) && offset < layout.getTypeAllocSize(outer);) {
    const StructLayout *places = layout.getStructLayout(outer);
    const unsigned index = places->getElementContainingOffset(offset);
    offset -= places->getElementOffset(index);
    type = outer->getElementType(index);
  }
  // In C, an array of one element may stand for a longer one.
  return type && type->isArrayTy() && offset == 0 && type->getArrayNumElements() > 1
             ? layout.getTypeAllocSize(type).getFixedValue()
             : 0;
}

/// Returns whether it has given any structure's members captures of their own.
bool separateMembers(Region &region) {
  bool changed = false;
  for (CallInst *data : operationsIn(*region.function, Operation::Input)) {
    const Input input = *region.inputOf(data);
    const Capture *whole = input.kind == Input::Kind::Data ? input.capture : nullptr;
    // A callee that is given the whole structure may look anywhere in it.
    if (!whole || !whole->isMappedInParts || !isImplicitStructure(*whole) ||
        !all_of(data->uses(), [](const Use &use) {
          return isa<GetElementPtrInst, LoadInst, AtomicRMWInst>(use.getUser()) ||
                 (isa<StoreInst>(use.getUser()) && use.getOperandNo() == 1);
        }))
      continue;
    IRBuilder<> builder(data);
    Type *structure = typeOfStructure(region, *whole, *data);
    MapVector<Capture *, SmallVector<std::uint64_t>> reaches;
    std::vector<MemberUse> uses;
    findMemberUses(*data, 0, uses);
    for (const MemberUse &each : uses) {
      Capture &member = memberOf(region, *whole, each.offset, true);
      reaches[&member].push_back(reachOf(each, structure));
      each.use->set(region.read(builder, {Input::Kind::Data, data->getType(), &member}));
    }
    for (const auto &[member, bytes] : reaches)
      member->bytes = is_contained(bytes, 0) ? nullptr : builder.getInt64(*max_element(bytes));
    changed = true;
  }
  return changed;
}

} // namespace

Capture &addMember(Region &region, const Capture &parent, std::uint64_t offset, bool isEmbedded) {
  Capture &member = region.captures.emplace_back();
  member.variable.name = parent.variable.name;
  const auto placed =
      isEmbedded ? std::nullopt : memberAt(region, parent, static_cast<std::int64_t>(offset));
  if (placed && std::cmp_equal(placed->start, offset)) {
    const Capture *named = &parent;
    while (named->isEmbedded)
      named = named->parent;
    member.variable.name = nameOfMember(*named, placed->path);
    member.variable.layout = placed->target;
    member.member = placed->member;
    if (placed->member->hasExtent())
      member.variable.element.bytes = placed->member->elementBytes;
  } else if (!parent.parent || parent.member) {
    member.variable.name += isEmbedded ? ".<member>" : ".<pointer>";
  }
  member.variable.kind = Variable::Kind::Pointer;
  member.address = parent.address;
  member.parent = &parent;
  member.offsetInParent = offset;
  member.isEmbedded = isEmbedded;
  return member;
}

bool isImplicitStructure(const Capture &capture) {
  const Variable &variable = capture.variable;
  return !capture.clause && !capture.enclosing && capture.sharing == Capture::Sharing::Shared &&
         variable.element.category == ElementType::Category::Other && variable.rank == 0 &&
         variable.extents.empty() && !variable.optional && !variable.onDevice;
}

void liftMembers(Region &region) {
  unrollOverMembers(region);
  TrustedCalls trusted;
  liftDescriptors(region, trusted);
  liftLoads(region, trusted);
  if (separateMembers(region)) {
    simplify(*region.function);
    liftLoads(region, trusted);
  }
  liftLoopBounds(region, trusted);
  checkTrustedCalls(region, trusted);
}

} // namespace gangway
