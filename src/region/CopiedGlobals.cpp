#include "region/CopiedGlobals.h"

#include "markers/Annotations.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace gangway {
namespace {

/// A variable as the bytes of a global, which in a common block holds others too.
struct GlobalPart {
  const GlobalVariable *global = nullptr;
  std::int64_t offset = 0, bytes = 0;

  /// How far into the variable `value` points, if it is such a constant.
  [[nodiscard]] std::optional<std::int64_t> offsetOf(const Value *value) const {
    std::int64_t at = 0;
    if (!isa<Constant>(value) || !value->getType()->isPointerTy() ||
        GetPointerBaseWithConstantOffset(value, at, global->getDataLayout()) != global ||
        at < offset || at >= offset + bytes)
      return std::nullopt;
    return at - offset;
  }
};

std::optional<GlobalPart> partOf(const Marker &marker, const Variable &variable) {
  const Value *address = marker[variable.address];
  while (isMarker(*address))
    address = cast<CallInst>(address)->getArgOperand(1);
  GlobalPart part;
  part.global = dyn_cast<GlobalVariable>(
      GetPointerBaseWithConstantOffset(address, part.offset, marker.call->getDataLayout()));
  const auto *bytes = dyn_cast_or_null<ConstantInt>(marker[variable.bytes]);
  if (!part.global || !bytes)
    return std::nullopt;
  part.bytes = bytes->getSExtValue();
  return part;
}

/// Whether a use of an address may change what is there, or what a pointer there leads to.
bool mayWrite(const Use &use) {
  const User *user = use.getUser();
  if (isa<GetElementPtrInst>(user) || (isa<LoadInst>(user) && user->getType()->isPointerTy()))
    return any_of(user->uses(), mayWrite);
  return !isa<LoadInst, ICmpInst>(user);
}

enum class Naming : std::uint8_t { None, Reads, Writes };

/// What `call` does with the variable by name, in the routines that can be inlined.
Naming namingIn(const CallInst &call, const GlobalPart &part, InlineSource inlineSource) {
  Naming naming = Naming::None;
  SetVector<Function *> routines;
  const auto add = [&](const Instruction &instruction) {
    const auto *inner = dyn_cast<CallBase>(&instruction);
    if (Function *callee = inner ? inner->getCalledFunction() : nullptr)
      routines.insert(callee);
  };
  add(call);
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows.
  for (size_t next = 0; next < routines.size(); ++next)
    if (const Function *source = inlineSource(*routines[next]))
      for (const Instruction &instruction : instructions(*source)) {
        add(instruction);
        for (const Use &use : instruction.operands())
          if (part.offsetOf(use))
            naming = std::max(naming, mayWrite(use) ? Naming::Writes : Naming::Reads);
      }
  return naming;
}

std::vector<CallInst *> callsIn(const Marker &marker) {
  std::vector<CallInst *> calls;
  for (BasicBlock *block : isolateBody(marker))
    for (Instruction &instruction : *block)
      if (auto *call = dyn_cast<CallInst>(&instruction); call && !isMarker(*call))
        calls.push_back(call);
  return calls;
}

void inlineUsers(const Marker &marker, const GlobalPart &part, InlineSource inlineSource) {
  std::vector<std::pair<CallInst *, std::vector<const Function *>>> pending;
  for (CallInst *call : callsIn(marker))
    pending.push_back({call, {}});
  while (!pending.empty()) {
    auto [call, callers] = std::move(pending.back());
    pending.pop_back();
    Function *callee = call->getCalledFunction();
    if (is_contained(callers, callee) || namingIn(*call, part, inlineSource) == Naming::None)
      continue;
    call->setCalledFunction(inlineSource(*callee));
    InlineFunctionInfo info;
    if (!InlineFunction(*call, info).isSuccess())
      call->setCalledFunction(callee);
    callers.push_back(callee);
    for (CallBase *inner : info.InlinedCallSites)
      if (auto *plain = dyn_cast<CallInst>(inner))
        pending.emplace_back(plain, callers);
  }
}

/// Makes the inlined code reach the variable as the construct's own code does.
void useAddress(const Marker &marker, const GlobalPart &part, Value *address) {
  for (BasicBlock *block : isolateBody(marker))
    for (Instruction &instruction : *block)
      for (Use &use : instruction.operands())
        if (const std::optional<std::int64_t> offset = part.offsetOf(use);
            offset && !isa<PHINode>(instruction) && instruction.getDebugLoc() &&
            instruction.getDebugLoc().getInlinedAt()) {
          IRBuilder<> builder(&instruction);
          use.set(*offset ? builder.CreatePtrAdd(address, builder.getInt64(*offset)) : address);
        }
}

} // namespace

void shareCopiesWithRoutines(const Marker &marker, ArrayRef<const Variable *> copied,
                             InlineSource inlineSource, Diagnostics &diagnostics) {
  std::vector<std::pair<GlobalPart, Value *>> shared;
  for (const Variable *variable : copied) {
    const std::optional<GlobalPart> part = partOf(marker, *variable);
    if (!part)
      continue;
    Naming naming = Naming::None;
    for (const CallInst *call : callsIn(marker))
      naming = std::max(naming, namingIn(*call, *part, inlineSource));
    const bool isValid =
        naming == Naming::Reads && residenceOf(*part->global) != Residence::Undeclared;
    if (naming != Naming::None)
      diagnostics.warning(
          marker.directive.location,
          "a routine that is called here names the global '" + variable->name + "', and " +
              (isValid ? "as the standard says, reads that and not the private or reduction copy"
                       : "is given the private or reduction copy, which the standard does not "
                         "promise") +
              "; pass it as an argument");
    if (!isValid)
      shared.emplace_back(*part, marker[variable->address]);
  }
  for (const auto &[part, address] : shared)
    inlineUsers(marker, part, inlineSource);
  for (const auto &[part, address] : shared)
    if (!isa<Constant>(address))
      useAddress(marker, part, address);
}

} // namespace gangway
