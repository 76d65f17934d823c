#include "lower/Members.h"

#include "nest/Nest.h"
#include "nest/Operations.h"
#include "nest/Simplify.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace gangway {
namespace {

/// A lambda may hold a reference to a container, which holds the pointer.
constexpr unsigned deepest = 3;

/// Reading a member of an object that is present costs a wait for the device, so this is kept to
/// objects that seldom are.
bool isLikelyAbsent(const Capture &capture) {
  if (capture.parent)
    return true;
  const auto *argument = dyn_cast<Argument>(capture.address);
  return capture.variable.kind == Variable::Kind::Aggregate && !capture.clause &&
         !capture.enclosing && capture.sharing == Capture::Sharing::Shared &&
         !capture.variable.optional && !capture.variable.onDevice &&
         capture.variable.element.category == ElementType::Category::Other &&
         (capture.variable.closure || capture.membersAreMapped ||
          isa<AllocaInst>(capture.address) || (argument && argument->hasByValAttr()));
}

/// Whether anything in the region might write what `load` reads, at `offset` in `parent`.
bool mayChange(const Region &region, const LoadInst &load, const Capture &parent,
               std::int64_t offset) {
  const DataLayout &layout = load.getDataLayout();
  const auto sizeOf = [&](Type *type) {
    return static_cast<std::int64_t>(layout.getTypeStoreSize(type));
  };
  const auto mayWriteAt = [&](const Value *address, Type *type) {
    SmallVector<const Value *> roots;
    getUnderlyingObjects(address, roots, nullptr, 0);
    if (roots.size() != 1)
      return !parent.variable.closure || any_of(roots, [&](const Value *each) {
        return region.inputOf(each) && region.inputOf(each)->capture == &parent;
      });
    const Value *root = roots.front();
    const Input *input = region.inputOf(root);
    // A declared object is not the parent, unless that is itself reached by a pointer.
    const bool isOtherObject = isa<Constant>(root) ? root != objectOf(parent.address)
                                                   : input && input->capture != &parent &&
                                                         input->capture->variable.noAlias;
    if (isa<AllocaInst>(root) || (isOtherObject && !parent.parent))
      return false;
    std::int64_t at = 0;
    if (type && input && input->capture == &parent &&
        GetPointerBaseWithConstantOffset(address, at, layout) == root)
      return at < offset + sizeOf(load.getType()) && offset < at + sizeOf(type);
    // Some other array is not taken to hold a lambda's own members.
    return (input && input->capture == &parent) ||
           (!parent.variable.closure && (!type || type == load.getType()));
  };
  // The pointer may lead to a scalar that is being changed in a register.
  if (parent.parent && any_of(region.captures, [&](const Capture &each) {
        return each.inRegisters && each.isAssigned && each.mayBePresent &&
               static_cast<std::int64_t>(each.variable.element.bytes) == sizeOf(load.getType());
      }))
    return true;
  return any_of(instructions(*region.function), [&](const Instruction &each) {
    if (const auto *call = dyn_cast<CallBase>(&each))
      return hasEffect(each) && !call->onlyAccessesInaccessibleMemory() &&
             any_of(call->args(), [&](const Use &argument) {
               return argument->getType()->isPointerTy() &&
                      !call->onlyReadsMemory(argument.getOperandNo()) &&
                      mayWriteAt(argument, nullptr);
             });
    if (isa<StoreInst>(each))
      return mayWriteAt(each.getOperand(1), each.getOperand(0)->getType());
    return isa<AtomicRMWInst, AtomicCmpXchgInst>(each) &&
           mayWriteAt(each.getOperand(0), each.getOperand(1)->getType());
  });
}

const Capture &memberOf(Region &region, const Capture &parent, std::uint64_t offset) {
  for (const Capture &each : region.captures)
    if (each.parent == &parent && each.offsetInParent == offset)
      return each;
  Capture &member = region.captures.emplace_back();
  member.variable.name = parent.parent ? parent.variable.name : parent.variable.name + ".<pointer>";
  member.variable.kind = Variable::Kind::Pointer;
  member.address = parent.address;
  member.parent = &parent;
  member.offsetInParent = offset;
  return member;
}

} // namespace

void liftMembers(Region &region) {
  Function &function = *region.function;

  for (unsigned depth = 0; depth < deepest; ++depth) {
    std::vector<std::tuple<LoadInst *, const Capture *, std::int64_t>> members;
    for (Instruction &instruction : instructions(function)) {
      auto *load = dyn_cast<LoadInst>(&instruction);
      if (!load || !load->isSimple() || !load->getType()->isIntOrPtrTy())
        continue;
      std::int64_t offset = 0;
      const Input *input = region.inputOf(GetPointerBaseWithConstantOffset(
          load->getPointerOperand(), offset, load->getDataLayout()));
      if (input && input->kind == Input::Kind::Data && offset >= 0 &&
          isLikelyAbsent(*input->capture) && !mayChange(region, *load, *input->capture, offset))
        members.emplace_back(load, input->capture, offset);
    }
    for (const auto &[load, parent, offset] : members) {
      IRBuilder<> builder(&*function.getEntryBlock().getFirstInsertionPt());
      Input input{Input::Kind::Word, load->getType(), parent, static_cast<std::uint64_t>(offset)};
      if (load->getType()->isPointerTy())
        input = {Input::Kind::Data, load->getType(), &memberOf(region, *parent, offset)};
      else if (!parent->parent)
        input.kind = Input::Kind::Scalar;
      load->replaceAllUsesWith(region.read(builder, input));
    }
    for (const auto &[load, parent, offset] : members)
      load->eraseFromParent();
    if (members.empty())
      break;
    simplify(function);
  }
}

} // namespace gangway
