#include "markers/Marker.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Local.h>

#include <map>

using namespace llvm;

namespace gangway {
namespace {

bool isAlias(const Value &value) {
  return isMarker(value) && !value.use_empty() &&
         directiveOf(cast<CallBase>(value)).kind == Directive::Kind::Alias;
}

void verify(const Marker &marker) {
  const Directive &directive = marker.directive;
  const auto require = [&](bool holds, const char *rule) {
    if (!holds)
      internalError(directive.location.file + ":" + Twine(directive.location.line) +
                    ": the marker breaks the rule that " + rule);
  };
  const auto isPointer = [&](Operand operand) {
    return operand && static_cast<unsigned>(operand.index) + 1 < marker.call->arg_size() &&
           marker[operand]->getType()->isPointerTy();
  };
  for (const Variable &variable : directive.variables)
    require(isPointer(variable.address), "a variable has an address");
  for (const Clause &clause : directive.clauses)
    require(!clause.variable || *clause.variable < directive.variables.size(),
            "a clause names a listed variable");
  if (directive.isCompute() || directive.kind == Directive::Kind::Loop)
    require(marker.ends.size() <= 1, "a compute construct or a loop has one End");
}

bool mentions(const Constant *constant, const Value *address) {
  return constant == address ||
         (isa<ConstantExpr>(constant) && any_of(constant->operands(), [&](const Use &operand) {
            return mentions(cast<Constant>(operand), address);
          }));
}

/// Turns the constant expression in `use` into an instruction, whose operands can be replaced.
Instruction *expand(Use &use) {
  auto *user = cast<Instruction>(use.getUser());
  auto *phi = dyn_cast<PHINode>(user);
  Instruction *expanded = cast<ConstantExpr>(use)->getAsInstruction();
  expanded->insertBefore((phi ? phi->getIncomingBlock(use)->getTerminator() : user)->getIterator());
  if (phi)
    phi->setIncomingValueForBlock(phi->getIncomingBlock(use), expanded);
  else
    use.set(expanded);
  return expanded;
}

} // namespace

std::vector<Value *> Marker::operator[](const std::vector<Operand> &operands) const {
  std::vector<Value *> values(operands.size());
  transform(operands, values.begin(), [&](Operand each) { return (*this)[each]; });
  return values;
}

void Marker::erase() {
  for (CallInst *end : ends)
    end->eraseFromParent();
  call->eraseFromParent();
  ends.clear();
  call = nullptr;
}

bool isMarker(const Value &value) {
  const auto *call = dyn_cast<CallBase>(&value);
  return call && call->getCalledOperand()->getName().starts_with(markerPrefix);
}

Directive directiveOf(const CallBase &call) {
  StringRef text;
  std::optional<Directive> directive;
  if (call.arg_size() > 0 && getConstantStringInfo(call.getArgOperand(0), text))
    directive = decode(text);
  if (!directive)
    internalError("a marker in '" + call.getFunction()->getName() + "' cannot be read");
  return *directive;
}

std::vector<Marker> readMarkers(Function &function) {
  if (none_of(instructions(function), isMarker))
    return {};
  for (BasicBlock &block : function)
    if (auto *invoke = dyn_cast<InvokeInst>(block.getTerminator()); invoke && isMarker(*invoke))
      changeToCall(invoke);
  EliminateUnreachableBlocks(function);

  std::vector<Marker> markers;
  std::map<unsigned, std::vector<CallInst *>> ends;
  for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&function))
    for (Instruction &instruction : *block) {
      if (!isMarker(instruction))
        continue;
      auto *call = cast<CallInst>(&instruction);
      Directive directive = directiveOf(*call);
      if (directive.kind == Directive::Kind::End)
        ends[directive.id].push_back(call);
      else if (directive.kind != Directive::Kind::Alias)
        markers.push_back({call, std::move(directive), {}});
    }
  for (Marker &marker : markers) {
    if (marker.directive.hasBody())
      marker.ends = ends[marker.directive.id];
    verify(marker);
  }
  return markers;
}

Blocks isolateBody(const Marker &marker) {
  SmallPtrSet<BasicBlock *, 4> exits;
  BasicBlock *entry = marker.call->getParent()->splitBasicBlock(marker.call->getNextNode());
  for (CallInst *end : marker.ends)
    exits.insert(end->getParent()->splitBasicBlock(end));

  const bool throws =
      !marker.directive.isCompute() && marker.directive.kind != Directive::Kind::Loop;
  Blocks body;
  body.insert(entry);
  for (size_t next = 0; next < body.size(); ++next) {
    if (auto *invoke = dyn_cast<InvokeInst>(body[next]->getTerminator()); invoke && !throws)
      changeToCall(invoke);
    for (BasicBlock *successor : successors(body[next]))
      if (!exits.contains(successor))
        body.insert(successor);
  }
  return body;
}

bool sameAddress(const Value *first, const Value *second) {
  if (first == second)
    return true;
  const auto *one = dyn_cast<Instruction>(first);
  const auto *other = dyn_cast<Instruction>(second);
  if (!one || !other || !one->getType()->isPointerTy() || one->getType() != other->getType())
    return false;
  if (const auto *call = dyn_cast<IntrinsicInst>(one))
    return call->getIntrinsicID() == Intrinsic::threadlocal_address && one->isIdenticalTo(other);
  if (isa<GetElementPtrInst>(one) && isa<GetElementPtrInst>(other)) {
    APInt offset(64, 0);
    APInt otherOffset(64, 0);
    if (!cast<GEPOperator>(one)->accumulateConstantOffset(one->getDataLayout(), offset) ||
        !cast<GEPOperator>(other)->accumulateConstantOffset(one->getDataLayout(), otherOffset) ||
        offset != otherOffset)
      return false;
  } else if (!isa<LoadInst>(one) || !isa<LoadInst>(other)) {
    return false;
  }
  return sameAddress(one->getOperand(0), other->getOperand(0));
}

void replaceAddress(const Blocks &blocks, Value *address, Value *replacement) {
  std::vector<Instruction *> pending;
  for (BasicBlock *block : blocks)
    for (Instruction &instruction : *block)
      if (!instruction.isLifetimeStartOrEnd())
        pending.push_back(&instruction);
  while (!pending.empty()) {
    Instruction *instruction = pending.back();
    pending.pop_back();
    for (Use &use : instruction->operands())
      if (sameAddress(use, address))
        use.set(replacement);
      else if (isa<ConstantExpr>(use) && mentions(cast<Constant>(use), address))
        pending.push_back(expand(use));
  }
}

Value *objectOf(Value *address) {
  Value *object = getUnderlyingObject(address);
  return isAlias(*object) ? objectOf(cast<CallBase>(object)->getArgOperand(1)) : object;
}

void eraseAliases(Function &function) {
  for (Instruction &instruction : make_early_inc_range(instructions(function)))
    if (isMarker(instruction) &&
        directiveOf(cast<CallBase>(instruction)).kind == Directive::Kind::Alias) {
      instruction.replaceAllUsesWith(instruction.getOperand(1));
      instruction.eraseFromParent();
    }
}

} // namespace gangway
