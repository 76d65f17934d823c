#include "region/Futures.h"

#include "abi/gangway_waits.h"
#include "nest/Operations.h"
#include "region/Liveness.h"
#include "support/Calls.h"
#include "support/ControlFlow.h"
#include "target/DeviceFlags.h"

#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace gangway {
namespace {

/// Each thread of a kernel works a formula out, so it must be short.
constexpr unsigned longestFormula = 8;

bool isReal(const Type *type) { return type->isFloatTy() || type->isDoubleTy(); }

unsigned operationCount(const Formula &formula) {
  unsigned count = formula.kind == Formula::Kind::Operation ? 1 : 0;
  for (const Formula &operand : formula.operands)
    count += operationCount(operand);
  return count;
}

/// The host might contract such an operand with an addition.
bool mayBeProduct(const Formula &formula) {
  if (formula.kind != Formula::Kind::Operation)
    return formula.kind == Formula::Kind::Known && !isa<Constant>(formula.value);
  const auto *operation = cast<Instruction>(formula.value);
  // A division by a power of two becomes a product.
  return operation->getOpcode() == Instruction::FMul ||
         (operation->getOpcode() == Instruction::FDiv && isa<Constant>(operation->getOperand(1))) ||
         (isa<UnaryOperator, CastInst>(operation) && mayBeProduct(formula.operands.front()));
}

/// Whether the host and a device are sure to get the same bits from it.
bool isExact(const Instruction &operation, ArrayRef<Formula> operands) {
  if (!isReal(operation.getType()) || !isa<FPMathOperator>(operation))
    return false;
  FastMathFlags liberties = operation.getFastMathFlags();
  liberties.setAllowContract(false);
  const DeviceFlags device = deviceFlagsOf(*operation.getModule());
  if (liberties.any() || device.fastMath || device.flushes())
    return false;
  if (const auto *call = dyn_cast<IntrinsicInst>(&operation))
    return is_contained({Intrinsic::sqrt, Intrinsic::fabs}, call->getIntrinsicID());
  if (is_contained({Instruction::FAdd, Instruction::FSub}, operation.getOpcode()))
    return none_of(operands, mayBeProduct);
  return isa<UnaryOperator, FPExtInst, FPTruncInst>(operation) ||
         is_contained({Instruction::FMul, Instruction::FDiv}, operation.getOpcode());
}

/// Whether the host may need `value` to size a launch or to take a branch.
bool steersHost(Value *value, Facts &facts) {
  return facts.host.has(value) &&
         (!isReal(value->getType()) ||
          any_of(value->users(), [&](User *user) { return steersHost(user, facts); }));
}

/// The operations of one kind on the scalar at `variable`.
SmallVector<CallInst *> operationsOn(const Value *variable, const Facts &facts, Operation kind) {
  SmallVector<CallInst *> found;
  for (CallInst *call : operationsIn(facts.nest.function, kind))
    if (const Capture *capture = facts.nest.region.inputs[numberOf(*call)].capture;
        capture && capture->address == variable)
      found.push_back(call);
  return found;
}

bool alwaysStores(const Facts &facts, const AllocaInst &variable) {
  const SmallVector<CallInst *> results = operationsOn(&variable, facts, Operation::Result);
  Function &function = facts.nest.function;
  return results.size() == 1 &&
         results.front()->getArgOperand(1)->getType() == variable.getAllocatedType() &&
         PostDominatorTree(function).dominates(results.front()->getParent(),
                                               &function.getEntryBlock());
}

const Marker &lastMarkerOf(const Region &region) {
  return region.joined.empty() ? region.marker : *region.joined.back();
}

/// Constructs that follow each other, with nothing between them for which the host must wait.
class Run {
public:
  explicit Run(ArrayRef<Marker> markers) : markers(markers) {}

  /// Returns false, having changed nothing, if the host must have its values first.
  bool add(const LateConstruct &construct) {
    const SetVector<Value *> results = resultsOf(construct);
    const bool makesFutures = all_of(results, [&](Value *each) {
      const AllocaInst *variable = asVariable(each);
      return variable && all_of(construct.versions, [&](const Facts *facts) {
               return alwaysStores(*facts, *variable);
             });
    });
    if (isClosed || !canTakeFormulas(construct) ||
        (members.empty() && (results.empty() || !makesFutures)) ||
        (!makesFutures && any_of(results, [&](Value *each) { return touched.contains(each); })))
      return false;
    Member &member = members.emplace_back(&construct, formulas);
    isClosed = !makesFutures;
    for (Value *variable : makesFutures ? results.getArrayRef() : ArrayRef<Value *>()) {
      formulas[variable] = {.kind = Formula::Kind::Future,
                            .number = futureCount++,
                            .type = cast<AllocaInst>(variable)->getAllocatedType()};
      touched.insert(variable);
      member.results.push_back(cast<AllocaInst>(variable));
    }
    return true;
  }

  /// The same for an instruction of the host.
  bool add(Instruction &instruction) {
    if (instruction.isVolatile() || instruction.isAtomic())
      return false;
    if (auto *load = dyn_cast<LoadInst>(&instruction)) {
      if (const auto found = formulas.find(load->getPointerOperand()); found != formulas.end())
        move(instruction, found->second);
      return true;
    }
    if (auto *store = dyn_cast<StoreInst>(&instruction))
      return addStore(*store);
    const auto *call = dyn_cast<CallBase>(&instruction);
    if (none_of(instruction.operand_values(), [&](Value *each) { return isInvolved(each); }))
      return !call || !call->mayHaveSideEffects() || isa<MemIntrinsic, LifetimeIntrinsic>(call);
    Formula formula{Formula::Kind::Operation, &instruction};
    for (Value *operand : call ? call->args() : instruction.operands())
      formula.operands.push_back(late.lookup_or(operand, Formula{Formula::Kind::Known, operand}));
    if (!isExact(instruction, formula.operands) || operationCount(formula) > longestFormula)
      return false;
    move(instruction, formula);
    return true;
  }

  [[nodiscard]] size_t size() const { return members.size(); }

  /// Changes the captures and the host's code.
  void keep(Listing *info) {
    const Region &last = *members.back().construct->regions.front();
    Instruction *end = lastMarkerOf(last).ends.front();
    IRBuilder<> builder(end->getNextNode());
    builder.SetCurrentDebugLocation(last.construct.position->getDebugLoc());
    std::vector<Value *> futures(futureCount);
    // The last to be promised is awaited first, so each gets the same memory every time round.
    for (Value *&future : reverse(futures)) {
      future = allocateBytes(builder, sizeof(gw_future), "gw.future");
      callExternal(builder, "gw_await", builder.getVoidTy(), future);
    }
    // What the host does after the last construct stays where it is.
    members.back().after.clear();
    ArrayRef<Value *> rest = futures;
    for (Member &member : members) {
      const std::vector<Capture *> captures = capturesOf(*member.construct);
      for (Capture *capture : captures)
        if (auto *found = member.formulas.find(capture->address); found != member.formulas.end())
          nameFutures(capture->formula.emplace(found->second), futures);
      for (AllocaInst *variable : member.results) {
        Value *future = rest.consume_front();
        for (Capture *capture : captures)
          if (capture->address == variable)
            capture->future = future;
        static_assert(offsetof(gw_future, value) == 0);
        builder.CreateStore(builder.CreateLoad(variable->getAllocatedType(), future), variable);
      }
      for (const auto [instruction, stays] : member.after)
        if (stays)
          builder.Insert(instruction->clone());
        else
          instruction->moveBefore(builder.GetInsertPoint());
      if (info && &member != &members.back())
        report(member, last, *info);
    }
  }

private:
  using Formulas = MapVector<Value *, Formula>;
  struct Member {
    const LateConstruct *construct;
    Formulas formulas; ///< As it starts.
    std::vector<AllocaInst *> results{};
    /// The host's code up to the next one that is to be done at the end, and whether it also stays.
    std::vector<std::pair<Instruction *, bool>> after{};
  };

  static SetVector<Value *> resultsOf(const LateConstruct &construct) {
    SetVector<Value *> variables;
    for (const Region *region : construct.regions)
      for (const CallInst *result : operationsIn(*region->function, Operation::Result))
        variables.insert(region->inputs[numberOf(*result)].capture->address);
    return variables;
  }

  static std::vector<Capture *> capturesOf(const LateConstruct &construct) {
    std::vector<Capture *> captures;
    for (Region *region : construct.regions)
      append_range(captures, make_pointer_range(region->captures));
    return captures;
  }

  static void nameFutures(Formula &formula, ArrayRef<Value *> futures) {
    if (formula.kind == Formula::Kind::Future)
      formula.value = futures[formula.number];
    for (Formula &operand : formula.operands)
      nameFutures(operand, futures);
  }

  static void report(const Member &member, const Region &last, Listing &info) {
    const Region &region = *member.construct->regions.front();
    for (const Capture &capture : region.captures)
      if (is_contained(member.results, capture.address))
        info.add(
            region.construct.routine, region.construct.location.line,
            formatv(
                "Result {0} stays on the device; the host takes it after the construct at line {1}",
                capture.variable.name, lastMarkerOf(last).directive.location.line));
  }

  /// Null unless it is a real that only this function's own statements and constructs can reach.
  [[nodiscard]] const AllocaInst *asVariable(const Value *address) const {
    const auto *variable = dyn_cast<AllocaInst>(address);
    return variable && isReal(variable->getAllocatedType()) && isPlainLocal(*variable, markers)
               ? variable
               : nullptr;
  }

  [[nodiscard]] bool isInvolved(Value *value) const {
    return late.contains(value) || touched.contains(value);
  }

  [[nodiscard]] bool canTakeFormulas(const LateConstruct &construct) const {
    for (const Region *region : construct.regions)
      if (any_of(region->inputs,
                 [&](const Input &each) {
                   return each.kind == Input::Kind::Host && isInvolved(each.value);
                 }) ||
          any_of(region->captures, [&](const Capture &each) {
            return touched.contains(each.address) && !each.inRegisters;
          }))
        return false;
    for (Facts *facts : construct.versions)
      for (const auto &[variable, formula] : formulas)
        for (CallInst *input : operationsOn(variable, *facts, Operation::Input))
          if (input->getType() != cast<AllocaInst>(variable)->getAllocatedType() ||
              steersHost(input, *facts))
            return false;
    return true;
  }

  bool addStore(StoreInst &store) {
    Value *target = store.getPointerOperand();
    if (const auto found = late.find(store.getValueOperand()); found != late.end()) {
      if (!asVariable(target))
        return false;
      formulas[target] = found->second;
      touched.insert(target);
      members.back().after.emplace_back(&store, false);
    } else if (touched.contains(target)) {
      formulas.erase(target);
      members.back().after.emplace_back(&store, true);
    }
    return true;
  }

  void move(Instruction &instruction, const Formula &formula) {
    late[&instruction] = formula;
    members.back().after.emplace_back(&instruction, false);
  }

  ArrayRef<Marker> markers;
  std::vector<Member> members;
  Formulas formulas;               ///< Of the variables whose values the host does not have yet.
  DenseMap<Value *, Formula> late; ///< Of the instructions whose values it does not have.
  SmallPtrSet<Value *, 8> touched; ///< The variables that are stored to at the end.
  unsigned futureCount = 0;
  bool isClosed = false; ///< The host waits for the last construct.
};

/// What the host always does after `at`, or null.
Instruction *nextAfter(Instruction &at) {
  if (!at.isTerminator())
    return at.getNextNode();
  BasicBlock *block = at.getParent()->getSingleSuccessor();
  return block && block->getSinglePredecessor() ? &block->front() : nullptr;
}

} // namespace

void makeFutures(ArrayRef<LateConstruct> constructs, ArrayRef<Marker> markers, Listing *info) {
  DenseMap<const Instruction *, const LateConstruct *> unused; // By their positions.
  DenseMap<const Instruction *, Instruction *> joinedEnds;     // Of the parts before the last.
  for (const LateConstruct &construct : constructs) {
    const Region &region = *construct.regions.front();
    if (lastMarkerOf(region).ends.size() != 1)
      continue;
    unused[region.construct.position] = &construct;
    for (size_t next = 0; next < region.joined.size(); ++next) {
      const Marker &part = next ? *region.joined[next - 1] : region.marker;
      joinedEnds[part.call] = part.ends.front();
    }
  }
  for (const LateConstruct &first : constructs) {
    Run run(markers);
    for (Instruction *at = first.regions.front()->construct.position; at; at = nextAfter(*at)) {
      if (const LateConstruct *construct = unused.lookup(at); construct && run.add(*construct)) {
        unused.erase(at);
        at = lastMarkerOf(*construct->regions.front()).ends.front();
      } else if (Instruction *end = joinedEnds.lookup(at)) {
        at = end;
      } else if (isMarker(*at) || !run.add(*at)) {
        break;
      }
    }
    if (run.size() > 1)
      run.keep(info);
  }
}

} // namespace gangway
