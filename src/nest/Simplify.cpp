#include "nest/Simplify.h"

#include "markers/Marker.h"
#include "nest/Operations.h"
#include "nest/Selections.h"
#include "nest/Traps.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/Scalar/ADCE.h>
#include <llvm/Transforms/Scalar/EarlyCSE.h>
#include <llvm/Transforms/Scalar/InstSimplifyPass.h>
#include <llvm/Transforms/Scalar/LowerConstantIntrinsics.h>
#include <llvm/Transforms/Scalar/LowerExpectIntrinsic.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Scalar/SimplifyCFG.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/Mem2Reg.h>

using namespace llvm;

namespace gangway {
namespace {

struct Analyses {
  Analyses() {
    builder.registerModuleAnalyses(modules);
    builder.registerFunctionAnalyses(functions);
    builder.registerLoopAnalyses(loops);
    builder.crossRegisterProxies(loops, functions, components, modules);
  }
  PassBuilder builder;
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
};

/// Whether `callee` is from the maths library, or as free of effects. Kernels have no errno.
bool isPureLibraryCall(const Function &callee, const TargetLibraryInfo &library) {
  const StringRef name = callee.getName();
  if (!callee.isDeclaration() || callee.isVarArg() ||
      any_of(callee.args(), [](const Argument &each) { return each.getType()->isPointerTy(); }))
    return false;
  if (name == "acc_on_device" || name == "gw_omp_is_initial_device" ||
      (name.starts_with("__") && name.ends_with("c3")))
    return true;
  LibFunc known{};
  return library.getLibFunc(callee, known) &&
         (known == LibFunc_abs || known == LibFunc_labs || known == LibFunc_llabs ||
          any_of(callee.args(),
                 [](const Argument &each) { return each.getType()->isFPOrFPVectorTy(); }));
}

/// Removes hints that would count as effects, or that would not hold once code is duplicated.
void normalise(Function &function, const TargetLibraryInfo &library) {
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    for (const unsigned kind : {LLVMContext::MD_alias_scope, LLVMContext::MD_noalias,
                                LLVMContext::MD_access_group, LLVMContext::MD_DIAssignID})
      instruction.setMetadata(kind, nullptr);
    if (isa<NoAliasScopeDeclInst, AssumeInst>(instruction))
      instruction.eraseFromParent();
    else if (auto *call = dyn_cast<CallInst>(&instruction);
             call && call->getCalledFunction() &&
             isPureLibraryCall(*call->getCalledFunction(), library)) {
      call->setDoesNotAccessMemory();
      call->setDoesNotThrow();
      call->addFnAttr(Attribute::WillReturn);
    }
  }
}

/// Takes each field of a structure from where it was put. Otherwise a descriptor that is held in
/// registers would hide its constant strides, and seem to give away its array's address.
struct FindFieldsPass : PassInfoMixin<FindFieldsPass> {
  static PreservedAnalyses run(Function &function, FunctionAnalysisManager & /*analyses*/) {
    for (Instruction &instruction : instructions(function))
      if (auto *field = dyn_cast<ExtractValueInst>(&instruction))
        while (auto *other = dyn_cast<InsertValueInst>(field->getAggregateOperand())) {
          if (all_of(zip(field->indices(), other->indices()),
                     [](auto pair) { return std::get<0>(pair) == std::get<1>(pair); }))
            break;
          field->setOperand(0, other->getAggregateOperand());
        }
    return PreservedAnalyses::allInSet<CFGAnalyses>();
  }
};

/// EarlyCSE forgets that a step cannot overflow, if the loop computes the same sum again.
struct NoteStepsPass : PassInfoMixin<NoteStepsPass> {
  static PreservedAnalyses run(Function &function, FunctionAnalysisManager & /*analyses*/) {
    using namespace PatternMatch;
    for (BasicBlock &block : function)
      for (PHINode &index : block.phis())
        if (any_of(index.incoming_values(), match_fn(m_NSWAdd(m_Specific(&index), m_Value()))))
          addTag(index, tags::exactStep);
    return PreservedAnalyses::all();
  }
};

/// The types of C and C++ have names, but for complex numbers.
bool isDescriptor(const AllocaInst &variable) {
  const auto *type = dyn_cast<StructType>(variable.getAllocatedType());
  return variable.isStaticAlloca() && type && type->isLiteral() && type->getNumElements() > 2 &&
         type->getElementType(0)->isPointerTy();
}

bool isNullTest(const User *user) {
  if (isa<PtrToIntInst>(user))
    return all_of(user->users(), isNullTest);
  const auto *test = dyn_cast<ICmpInst>(user);
  const auto *other = test ? dyn_cast<Constant>(test->getOperand(1)) : nullptr;
  return other && other->isNullValue() && test->isEquality();
}

/// Flang's copy of an optional argument's descriptor is a variable or null. Whoever reads through
/// that address reads the variable, which can then go into registers.
struct FindOptionalsPass : PassInfoMixin<FindOptionalsPass> {
  static PreservedAnalyses run(Function &function, FunctionAnalysisManager & /*analyses*/) {
    using namespace PatternMatch;
    // So it is handed on to another optional argument.
    for (Instruction &choice : make_early_inc_range(instructions(function)))
      if (Value *address = nullptr;
          match(&choice,
                m_Select(m_SpecificICmp(ICmpInst::ICMP_NE, m_PtrToInt(m_Value(address)), m_Zero()),
                         m_Deferred(address), m_Zero()))) {
        choice.replaceAllUsesWith(address);
        choice.eraseFromParent();
      }
    for (Instruction &choice : instructions(function)) {
      // Its fields are then the host's, or nothing.
      if (auto *field = dyn_cast<SelectInst>(&choice);
          field && isOperation(field->getTrueValue(), Operation::Input) &&
          isa<UndefValue>(field->getFalseValue()))
        field->replaceAllUsesWith(field->getTrueValue());
      if (!isa<PHINode, SelectInst>(choice) || !choice.getType()->isPointerTy() ||
          choice.getNumOperands() != (isa<PHINode>(choice) ? 2 : 3))
        continue;
      const auto values = drop_begin(choice.operands(), isa<SelectInst>(choice));
      Use *given = find_if(values, IsaPred<AllocaInst>);
      if (given == values.end() || none_of(values, IsaPred<ConstantPointerNull>) ||
          !isDescriptor(*cast<AllocaInst>(*given)))
        continue;
      choice.replaceUsesWithIf(*given, [](const Use &use) {
        return isa<LoadInst, GetElementPtrInst, MemTransferInst>(use.getUser());
      });
      if (all_of(choice.users(), isNullTest))
        given->set(ConstantExpr::getIntToPtr(
            ConstantInt::get(Type::getInt64Ty(function.getContext()), 1), choice.getType()));
    }
    return PreservedAnalyses::allInSet<CFGAnalyses>();
  }
};

/// Whether it is what forgetAtLifetimeStarts adds.
bool onlyForgets(const Instruction &instruction) {
  if (const auto *store = dyn_cast<StoreInst>(&instruction))
    return isa<UndefValue>(store->getValueOperand()) && isa<AllocaInst>(store->getPointerOperand());
  const auto *fill = dyn_cast<MemSetInst>(&instruction);
  return fill && isa<UndefValue>(fill->getValue());
}

/// Flang copies a whole descriptor to read a few fields, and SROA leaves the copy of the rest.
void removeUnreadCopies(Function &function) {
  SmallVector<Instruction *> unread;
  for (Instruction &variable : function.getEntryBlock())
    if (isa<AllocaInst>(variable) && !variable.use_empty() &&
        all_of(variable.uses(), [](const Use &use) {
          const auto *copy = dyn_cast<MemCpyInst>(use.getUser());
          return cast<Instruction>(use.getUser())->isLifetimeStartOrEnd() ||
                 (copy && !copy->isVolatile() && &use == &copy->getRawDestUse());
        }))
      unread.push_back(&variable);
  for (Instruction *variable : unread) {
    for (User *user : make_early_inc_range(variable->users()))
      cast<Instruction>(user)->eraseFromParent();
    variable->eraseFromParent();
  }
}

/// Copies the blocks from `start` on, none of which returns, and leads them to `rejoin`.
void rejoin(BasicBlock *from, BasicBlock *start, BasicBlock *rejoin) {
  ValueToValueMapTy map;
  SmallVector<BasicBlock *> copies;
  for (BasicBlock *block : depth_first(start)) {
    copies.push_back(CloneBasicBlock(block, map, "", from->getParent()));
    map[block] = copies.back();
  }
  remapInstructionsInBlocks(copies, map);
  for (BasicBlock *block : copies) {
    for (PHINode &phi : block->phis())
      phi.removeIncomingValueIf(
          [&](unsigned index) {
            BasicBlock *source = phi.getIncomingBlock(index);
            return !is_contained(copies, source) && (source != from || block != copies.front());
          },
          false);
    if (isa<UnreachableInst>(block->getTerminator())) {
      ReplaceInstWithInst(block->getTerminator(), BranchInst::Create(rejoin));
      for (PHINode &phi : rejoin->phis())
        phi.addIncoming(phi.getIncomingValueForBlock(from), block);
    }
  }
  for (BasicBlock *successor : successors(from))
    if (successor == start)
      start->removePredecessor(from, true);
  from->getTerminator()->replaceSuccessorWith(start, copies.front());
}

} // namespace

Function *copyRegionFunction(Function &original, ValueToValueMapTy &copies) {
  Function *copy = Function::Create(original.getFunctionType(), original.getLinkage(),
                                    original.getName(), original.getParent());
  SmallVector<BasicBlock *> blocks;
  for (const BasicBlock &block : original)
    copies[&block] = blocks.emplace_back(CloneBasicBlock(&block, copies, "", copy));
  remapInstructionsInBlocks(blocks, copies);
  return copy;
}

void simplify(Function &function) {
  Analyses analyses;
  normalise(function, analyses.functions.getResult<TargetLibraryAnalysis>(function));

  FunctionPassManager passes;
  passes.addPass(LowerExpectIntrinsicPass());
  passes.addPass(LowerConstantIntrinsicsPass());
  // By itself, SROA takes time in the square of the number of variables in a block.
  passes.addPass(PromotePass());
  // The second round frees the variables whose addresses the first found in selects.
  for (int round = 0; round < 2; ++round) {
    passes.addPass(FindOptionalsPass());
    passes.addPass(SROAPass(SROAOptions::ModifyCFG));
    passes.addPass(FindFieldsPass());
    passes.addPass(NoteStepsPass());
    passes.addPass(EarlyCSEPass(true));
    passes.addPass(InstSimplifyPass());
    passes.addPass(ADCEPass());
    passes.addPass(SimplifyCFGPass());
  }
  passes.addPass(LoopSimplifyPass());
  keepingTrapsGuarded(function, [&] { passes.run(function, analyses.functions); });

  for (Instruction &instruction : make_early_inc_range(instructions(function)))
    if (onlyForgets(instruction))
      instruction.eraseFromParent();
  removeUnreadCopies(function);
  exposeExtrema(function);
}

void simplifyLoops(Function &function, DominatorTree &dominators, LoopInfo &cycles) {
  dominators.recalculate(function);
  cycles.analyze(dominators);
  for (Loop *cycle : to_vector(cycles))
    simplifyLoop(cycle, &dominators, &cycles, nullptr, nullptr, nullptr, false);
}

void removeDeadCode(Function &function) {
  Analyses analyses;
  EliminateUnreachableBlocks(function);
  ADCEPass().run(function, analyses.functions);
  EliminateUnreachableBlocks(function);
}

void tidyStraightCode(Function &function) {
  for (BasicBlock &block : make_early_inc_range(function))
    MergeBlockIntoPredecessor(&block);
  const DominatorTree dominators(function);
  std::map<std::pair<unsigned, std::vector<Value *>>, SmallVector<Instruction *, 1>> seen;
  for (const DomTreeNode *node : depth_first(dominators.getRootNode()))
    for (Instruction &each : make_early_inc_range(*node->getBlock())) {
      // A counter's test and its step stay its own.
      const bool isShared = each.getType()->isIntOrPtrTy() && !isa<PHINode, AllocaInst>(each) &&
                            !each.mayReadOrWriteMemory() && !each.mayHaveSideEffects() &&
                            none_of(each.operand_values(), IsaPred<PHINode>);
      if (!isShared)
        continue;
      auto &alike = seen[{each.getOpcode(), {each.value_op_begin(), each.value_op_end()}}];
      const auto *same = find_if(alike, [&](const Instruction *earlier) {
        return earlier->isIdenticalTo(&each) && dominators.dominates(earlier, &each);
      });
      if (same == alike.end()) {
        alike.push_back(&each);
      } else {
        each.replaceAllUsesWith(*same);
        each.eraseFromParent();
      }
    }
  for (Instruction &each : instructions(function))
    if (isa<AllocaInst>(each) && all_of(each.users(), IsaPred<LifetimeIntrinsic>))
      for (User *mark : make_early_inc_range(each.users()))
        cast<Instruction>(mark)->eraseFromParent();
}

void forgetAtLifetimeStarts(Function &function) {
  for (Instruction &instruction : instructions(function)) {
    auto *start = dyn_cast<LifetimeIntrinsic>(&instruction);
    if (!start || start->getIntrinsicID() != Intrinsic::lifetime_start)
      continue;
    auto *variable = dyn_cast<AllocaInst>(start->getArgOperand(0));
    if (const auto bytes =
            variable ? variable->getAllocationSize(function.getDataLayout()) : std::nullopt) {
      IRBuilder<> builder(start->getNextNode());
      if (Type *type = variable->getAllocatedType();
          type->isSingleValueType() && !variable->isArrayAllocation())
        builder.CreateAlignedStore(UndefValue::get(type), variable, variable->getAlign());
      else
        builder.CreateMemSet(variable, UndefValue::get(builder.getInt8Ty()), bytes->getFixedValue(),
                             variable->getAlign());
    }
  }
}

void rejoinDeadEnds(Function &function) {
  Blocks returning;
  for (BasicBlock &block : function)
    if (isa<ReturnInst>(block.getTerminator()))
      returning.insert_range(inverse_depth_first(&block));
  for (BasicBlock *block : returning) {
    const Blocks targets(succ_begin(block), succ_end(block));
    const auto *live = find_if(targets, [&](BasicBlock *each) { return returning.contains(each); });
    for (BasicBlock *target : targets)
      if (!returning.contains(target))
        rejoin(block, target, *live);
  }
  EliminateUnreachableBlocks(function);
}

} // namespace gangway
