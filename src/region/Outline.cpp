#include "region/Outline.h"

#include "checks/DebugVariables.h"
#include "markers/Annotations.h"
#include "markers/InlineBudget.h"
#include "markers/Symbols.h"
#include "nest/Operations.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace gangway {
namespace {

/// Past this many instructions, calls are left for the device link.
constexpr unsigned largestRegion = 40000;

/// Whether `equivalence` makes both names for the same bytes, and no clause tells them apart.
bool areOneScalar(const Capture &first, const Capture &second) {
  const auto isPlain = [](const Capture &each) {
    return each.variable.kind == Variable::Kind::Scalar && !each.clause && !each.enclosing &&
           !each.isReduced && !each.isIndex && each.placeInStorage();
  };
  return isPlain(first) && isPlain(second) && first.bytes == second.bytes &&
         first.sharing == second.sharing && first.placeInStorage() == second.placeInStorage();
}

class Outliner {
public:
  Outliner(Region &region, Diagnostics &diagnostics)
      : region(region), marker(region.marker), host(*marker.call->getFunction()),
        diagnostics(diagnostics), body(isolateBody(marker)), builder(host.getContext()) {}

  void copyBody() {
    region.function = Function::Create(FunctionType::get(builder.getVoidTy(), false),
                                       GlobalValue::InternalLinkage, "gw.region", host.getParent());
    BasicBlock *entry = BasicBlock::Create(host.getContext(), "entry", region.function);
    BasicBlock *exit = BasicBlock::Create(host.getContext(), "exit", region.function);
    ReturnInst::Create(host.getContext(), exit);
    ValueToValueMapTy map;
    for (const CallInst *end : marker.ends)
      map[end->getParent()] = exit;
    for (BasicBlock *block : body) {
      if (isa<ReturnInst>(block->getTerminator()))
        diagnostics.error(locationOf(*block->getTerminator()),
                          "a compute construct cannot be left by a return; set a flag instead");
      copies.insert(CloneBasicBlock(block, map, "", region.function));
      map[block] = copies.back();
    }
    remapInstructionsInBlocks(copies.getArrayRef(), map);
    for (BasicBlock *block : copies)
      for (PHINode &phi : block->phis())
        phi.removeIncomingValueIf(
            [&](unsigned index) { return !copies.contains(phi.getIncomingBlock(index)); }, false);
    builder.SetInsertPoint(BranchInst::Create(copies.front(), entry));
  }

  /// Leaves the body unreachable in the host function.
  void bypassBody() {
    Instruction *branch = marker.call->getParent()->getTerminator();
    if (marker.ends.empty())
      changeToUnreachable(branch);
    else
      branch->setSuccessor(0, marker.ends.front()->getParent());
    for (const BasicBlock *block : depth_first(&host))
      reachable.insert(block);
    for (BasicBlock *block : body)
      for (const Instruction &instruction : *block)
        if (!reachable.contains(block) && isUsedOutside(instruction))
          internalError("a value that the construct at line " +
                        Twine(marker.directive.location.line) + " computes is used after it");
  }

  void connectInputs() {
    for (const Capture &capture : region.captures) {
      const auto first = find_if(region.captures, [&](const Capture &each) {
        return &each == &capture || areOneScalar(each, capture);
      });
      variables.push_back(&*first == &capture ? readVariable(capture)
                                              : variables[first - region.captures.begin()]);
    }
    for (const auto [capture, variable] : zip_equal(region.captures, variables))
      replaceAddress(copies, capture.address, variable);
    for (BasicBlock *block : copies)
      for (Instruction &instruction : make_early_inc_range(*block)) {
        connect(instruction);
        if (instruction.isLifetimeStartOrEnd() && !isa<AllocaInst>(instruction.getOperand(0)))
          instruction.eraseFromParent();
      }
    describeVariables(region, [&](Value *outside) { return brought.lookup(outside); });
  }

  void inlineCalls(InlineSource inlineSource) {
    struct Pending {
      CallBase *call;
      std::vector<const Function *> callers;
    };
    std::vector<Pending> pending;
    for (Instruction &instruction : instructions(*region.function))
      if (auto *call = dyn_cast<CallBase>(&instruction))
        pending.push_back({call, {}});
    InlineBudget budget;
    unsigned size = region.function->getInstructionCount();
    for (size_t next = 0; next < pending.size(); ++next) {
      auto [call, callers] = pending[next];
      Function *callee = call->getCalledFunction();
      Function *source = callee && !is_contained(callers, callee) ? inlineSource(*callee) : nullptr;
      if (!source || !budget.allows(*callee) ||
          (size > largestRegion && !budget.leadsToDirectives(*callee)))
        continue;
      if (auto *invoke = dyn_cast<InvokeInst>(call))
        call = changeToCall(invoke);
      call->setCalledFunction(source);
      InlineFunctionInfo info;
      if (!InlineFunction(*call, info).isSuccess()) {
        call->setCalledFunction(callee);
        continue;
      }
      size += source->getInstructionCount();
      markInlined(*callee);
      callers.push_back(callee);
      for (CallBase *inner : info.InlinedCallSites)
        pending.push_back({inner, callers});
    }
    for (BasicBlock &block : *region.function)
      if (auto *invoke = dyn_cast<InvokeInst>(block.getTerminator()))
        changeToCall(invoke);
    eraseAliases(*region.function);
  }

  /// A callee that names a global means the region's own copy of it.
  void connectGlobals() {
    const Blocks all(llvm::from_range, make_pointer_range(*region.function));
    for (const auto [capture, variable] : zip(region.captures, variables)) {
      if (!isa<GlobalVariable>(capture.address) || capture.isIndex ||
          capture.sharing == Capture::Sharing::FirstPrivate)
        continue;
      const unsigned uses = variable->getNumUses();
      replaceAddress(all, capture.address, variable);
      if (variable->getNumUses() > uses) {
        capture.sharing = Capture::Sharing::Shared;
        if (capture.handleSharing == Capture::Sharing::Implicit)
          capture.handleSharing = Capture::Sharing::Shared;
      }
    }
  }

private:
  Value *readVariable(const Capture &capture) {
    return region.read(builder, {Input::Kind::Variable, builder.getPtrTy(), &capture});
  }

  bool isUsedOutside(const Instruction &value) const {
    return any_of(value.uses(), [&](const Use &use) {
      const auto *instruction = cast<Instruction>(use.getUser());
      const auto *phi = dyn_cast<PHINode>(instruction);
      return reachable.contains(phi ? phi->getIncomingBlock(use) : instruction->getParent()) &&
             !instruction->isLifetimeStartOrEnd();
    });
  }

  void connect(Instruction &instruction) {
    for (Use &operand : instruction.operands()) {
      const auto *source = dyn_cast<Instruction>(operand);
      if (isa<Argument>(operand) || (source && source->getFunction() == &host))
        operand.set(bringIn(operand));
    }
  }

  Value *bringIn(Value *outside) {
    if (Value *known = brought.lookup(outside))
      return known;
    Value *inside = makeInside(outside);
    return brought[outside] = inside;
  }

  Value *makeInside(Value *outside) {
    for (const auto [capture, variable] : zip(region.captures, variables))
      if (sameAddress(outside, capture.address))
        return variable;
    if (!outside->getType()->isPointerTy())
      return region.read(builder, {.type = outside->getType(), .value = outside});
    auto *local = dyn_cast<AllocaInst>(outside);
    if (isa<GetElementPtrInst>(outside) || (local && !isUsedOutside(*local))) {
      Instruction *copy = cast<Instruction>(outside)->clone();
      connect(*copy);
      builder.Insert(copy, outside->getName());
      for (const auto [capture, variable] : zip(region.captures, variables))
        copy->replaceUsesOfWith(capture.address, variable);
      return copy;
    }
    // A temporary that the front end shares with the code around, or data that it did not list.
    Capture &capture = region.captures.emplace_back();
    capture.variable.name = variableName(*outside);
    capture.variable.kind = Variable::Kind::Aggregate;
    capture.address = outside;
    if (const auto bytes = local ? local->getAllocationSize(host.getDataLayout()) : std::nullopt) {
      capture.bytes = capture.sectionBytes = builder.getInt64(*bytes);
      capture.sectionOffset = builder.getInt64(0);
      capture.sharing = Capture::Sharing::FirstPrivate;
    }
    return readVariable(capture);
  }

  Region &region;
  const Marker &marker;
  Function &host;
  Diagnostics &diagnostics;
  Blocks body, copies;
  IRBuilder<> builder;
  SmallPtrSet<const BasicBlock *, 32> reachable;
  std::vector<Value *> variables; ///< For the listed captures.
  DenseMap<Value *, Value *> brought;
};

} // namespace

void outline(Region &region, InlineSource inlineSource, Diagnostics &diagnostics) {
  Outliner outliner(region, diagnostics);
  outliner.copyBody();
  outliner.bypassBody();
  outliner.connectInputs();
  outliner.inlineCalls(inlineSource);
  outliner.connectGlobals();
}

} // namespace gangway
