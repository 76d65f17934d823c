#include "analysis/UsedMembers.h"

#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/Instructions.h>

#include <set>

using namespace llvm;

namespace gangway {
namespace {

class Finder {
public:
  explicit Finder(std::uint64_t bytes) : bytes(bytes), firstEnd(bytes) {}

  UsedMembers run(const Value &data) {
    follow(data, {});
    if (starts.empty() || isOpenEnded)
      return {bytes, 0};
    // The first member ends where the second starts, at the latest.
    return {std::min(firstEnd, starts.size() > 1 ? *std::next(starts.begin()) : bytes),
            *starts.rbegin()};
  }

private:
  struct Member {
    std::uint64_t start = 0;
    std::uint64_t bytes = 0; ///< 0 until a type tells.
    bool isAnywhere = false; ///< After a step of some number of bytes, until then.

    [[nodiscard]] bool mayBeWhole() const { return start == 0 && bytes == 0; }
  };

  void follow(const Value &address, Member member) {
    for (const User *user : address.users()) {
      Member inner = member;
      if (const auto *step = dyn_cast<GetElementPtrInst>(user); step && descend(*step, inner))
        follow(*step, inner);
      else if (!isa<ICmpInst, PtrToIntInst>(user) && !inner.isAnywhere)
        note(inner, *cast<Instruction>(user), address);
    }
  }

  /// Narrows `member` by each index, and returns false at one that moves within an array member.
  bool descend(const GetElementPtrInst &step, Member &member) {
    const DataLayout &layout = step.getDataLayout();
    for (auto each = gep_type_begin(step); each != gep_type_end(step); ++each) {
      const auto *index = dyn_cast<ConstantInt>(each.getOperand());
      if (StructType *structure = each.getStructTypeOrNull()) {
        Type *type = each.getIndexedType();
        member.start += layout.getStructLayout(structure)->getElementOffset(index->getZExtValue());
        member.bytes = layout.getTypeAllocSize(type);
        member.isAnywhere = false;
        // In C, a last array of one element or none may stand for a longer one.
        isOpenEnded |= type->isArrayTy() && type->getArrayNumElements() <= 1 &&
                       index->getZExtValue() + 1 == structure->getNumElements();
        continue;
      }
      const std::uint64_t stride = each.getSequentialElementStride(layout);
      const bool isInBytes = step.getSourceElementType()->isIntegerTy(8);
      if (index && index->isZero())
        continue;
      // The members of a global are at constant numbers of bytes.
      if (index && isInBytes && member.bytes == 0 && !index->isNegative())
        member.start = (member.start + index->getZExtValue()) % bytes;
      else if (member.mayBeWhole() && isInBytes)
        member.isAnywhere = true;
      else if (!member.mayBeWhole() || stride % bytes != 0)
        return false;
    }
    return true;
  }

  void note(Member member, const Instruction &user, const Value &address) {
    const DataLayout &layout = user.getDataLayout();
    if (member.bytes == 0 && getLoadStorePointerOperand(&user) == &address)
      member.bytes = layout.getTypeStoreSize(getLoadStoreType(&user));
    if (const auto *step = dyn_cast<GetElementPtrInst>(&user);
        member.bytes == 0 && step && step->getSourceElementType()->isArrayTy() &&
        isa<Constant>(step->getOperand(1)) && cast<Constant>(step->getOperand(1))->isNullValue())
      member.bytes = layout.getTypeAllocSize(step->getSourceElementType());
    starts.insert(member.start);
    if (member.bytes > 0)
      firstEnd = std::min(firstEnd, member.start + member.bytes);
  }

  std::uint64_t bytes, firstEnd;
  std::set<std::uint64_t> starts;
  bool isOpenEnded = false;
};

} // namespace

std::uint64_t structureBytesOf(const Object &object) {
  for (const User *user : object.root->users())
    if (const auto *step = dyn_cast<GetElementPtrInst>(user)) {
      Type *type = step->getSourceElementType();
      while (type->isArrayTy())
        type = type->getArrayElementType();
      if (type->isStructTy())
        return step->getDataLayout().getTypeAllocSize(type);
    }
  return 0;
}

UsedMembers usedMembersOf(const Memory &memory, const Object &object, std::uint64_t bytes) {
  UsedMembers used = Finder(bytes).run(*object.root);
  // An access at a constant place needs every byte, as when it copies the whole structure.
  for (const Access &access : memory.accesses) {
    if (access.object != &object || !access.offset || access.bytes == 0)
      continue;
    const std::int64_t offset = access.offset->asConstant().value_or(-1);
    if (offset < 0 || offset + access.bytes > bytes)
      continue;
    used.firstEnd = std::min<std::uint64_t>(used.firstEnd, offset + 1);
    used.lastStart = std::max(used.lastStart, offset + access.bytes - 1);
  }
  return used;
}

} // namespace gangway
