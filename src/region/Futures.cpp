#include "region/Futures.h"

#include "abi/gangway_waits.h"
#include "nest/Operations.h"
#include "region/Formulas.h"
#include "region/Join.h"
#include "region/Liveness.h"
#include "support/Calls.h"
#include "support/ControlFlow.h"

#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace gangway {
namespace {

/// Whether the host may need `value` to size a launch or to take a branch.
bool steersHost(Value *value, Facts &facts) {
  return facts.host.has(value) &&
         (!isFloatOrDouble(value->getType()) ||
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

bool alwaysStores(const Facts &facts, const Value *variable, const Type *type) {
  const SmallVector<CallInst *> results = operationsOn(variable, facts, Operation::Result);
  Function &function = facts.nest.function;
  return results.size() == 1 && results.front()->getArgOperand(1)->getType() == type &&
         PostDominatorTree(function).dominates(results.front()->getParent(),
                                               &function.getEntryBlock());
}

bool isMappedBy(const Region &region, const Value *variable) {
  return mapsAddress(region.marker, variable) ||
         any_of(region.joined, [&](const Marker *part) { return mapsAddress(*part, variable); });
}

/// A variable that the kernel left alone is not stored to: it may be a constant.
void deliver(IRBuilderBase &builder, Value *future, Value *variable, Type *type) {
  static_assert(offsetof(gw_future, value) == 0);
  Value *value = builder.CreateLoad(type, future);
  if (isa<Argument>(variable)) {
    Type *bits = builder.getIntNTy(type->getPrimitiveSizeInBits());
    Value *isNew = builder.CreateICmpNE(builder.CreateBitCast(value, bits),
                                        builder.CreateFreeze(builder.CreateLoad(bits, variable)));
    variable = builder.CreateSelect(isNew, variable, future);
  }
  builder.CreateStore(value, variable);
}

/// Whether it can neither see a lone scalar nor change the device.
bool isHarmless(const CallBase &call) {
  if (isMarker(call))
    return directiveOf(call).kind == Directive::Kind::Alias;
  return (call.doesNotAccessMemory() && !call.mayHaveSideEffects()) ||
         isa<MemIntrinsic, LifetimeIntrinsic>(call);
}

const Marker &lastMarkerOf(const Region &region) {
  return region.joined.empty() ? region.marker : *region.joined.back();
}

/// Of the scalars whose stores may be put off.
using Types = DenseMap<const Value *, Type *>;

Types loneScalarsOf(const Function &host, ArrayRef<Marker> markers) {
  SmallPtrSet<const Value *, 32> targets;
  for (const Instruction &each : instructions(host))
    if (const auto *store = dyn_cast<StoreInst>(&each))
      targets.insert(store->getPointerOperand());
  Types types;
  for (const Value *target : targets)
    if (Type *type = typeOfLoneScalar(*target, host, markers))
      types[target] = type;
  return types;
}

/// Constructs that follow each other, with nothing between them for which the host must wait.
class Run {
public:
  explicit Run(const Types &types) : types(types) {}

  /// Returns false, having changed nothing, if the host must have its values first.
  bool addConstruct(const LateConstruct &construct) {
    const SetVector<Value *> results = resultsOf(construct);
    const bool makesFutures = all_of(results, [&](Value *each) {
      return types.contains(each) && !isMappedBy(*construct.regions.front(), each) &&
             all_of(construct.versions, [&](const Facts *facts) {
               return alwaysStores(*facts, each, types.lookup(each));
             });
    });
    if (members.empty() ? results.empty() || !makesFutures
                        : isClosed || !canTakeFormulas(construct))
      return false;
    // The stores at the end would undo an ordinary result.
    if (!makesFutures && any_of(results, [&](Value *each) { return touched.contains(each); }))
      return false;
    Member &member = members.emplace_back(&construct, formulas);
    isClosed = !makesFutures;
    for (Value *variable : makesFutures ? results.getArrayRef() : ArrayRef<Value *>()) {
      formulas[variable] = {
          .kind = Formula::Kind::Future, .number = futureCount++, .type = types.lookup(variable)};
      touched.insert(variable);
      member.results.push_back(variable);
    }
    return true;
  }

  /// The same for an instruction of the host.
  bool addInstruction(Instruction &instruction) {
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
      return !call || isHarmless(*call);
    Formula formula{Formula::Kind::Operation, &instruction};
    for (Value *operand : call ? call->args() : instruction.operands())
      formula.operands.push_back(late.lookup_or(operand, Formula{Formula::Kind::Known, operand}));
    if (!suitsKernels(formula))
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
      for (Value *variable : member.results) {
        Value *future = rest.consume_front();
        for (Capture *capture : captures)
          if (capture->address == variable)
            capture->future = future;
        deliver(builder, future, variable, types.lookup(variable));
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
    std::vector<Value *> results{};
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

  [[nodiscard]] bool isInvolved(Value *value) const {
    return late.contains(value) || touched.contains(value);
  }

  /// Whether one of its clauses has a value that the host lacks, as `copy(a[0:count])` may.
  [[nodiscard]] bool needsLateValue(const Region &region) const {
    const auto needs = [&](const Marker *marker) {
      return any_of(marker->call->args(), [&](Value *each) { return late.contains(each); });
    };
    return needs(&region.marker) || any_of(region.joined, needs);
  }

  [[nodiscard]] bool canTakeFormulas(const LateConstruct &construct) const {
    for (const Region *region : construct.regions)
      if (needsLateValue(*region) ||
          any_of(region->inputs,
                 [&](const Input &each) {
                   return each.kind == Input::Kind::Host && isInvolved(each.value);
                 }) ||
          any_of(region->captures,
                 [&](const Capture &each) {
                   return touched.contains(each.address) && !each.inRegisters;
                 }) ||
          any_of(touched, [&](const Value *each) { return isMappedBy(*region, each); }))
        return false;
    for (Facts *facts : construct.versions)
      for (const auto &[variable, formula] : formulas)
        for (CallInst *input : operationsOn(variable, *facts, Operation::Input))
          if (input->getType() != types.lookup(variable) || steersHost(input, *facts))
            return false;
    return true;
  }

  bool addStore(StoreInst &store) {
    Value *target = store.getPointerOperand();
    if (const auto found = late.find(store.getValueOperand()); found != late.end()) {
      if (!types.contains(target))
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

  const Types &types;
  std::vector<Member> members;
  Formulas formulas;               ///< Of the variables whose values the host does not have yet.
  DenseMap<Value *, Formula> late; ///< Of the instructions whose values it does not have.
  SmallPtrSet<Value *, 8> touched; ///< The variables that are stored to at the end.
  unsigned futureCount = 0;
  bool isClosed = false; ///< The host waits for the last construct.
};

} // namespace

void makeFutures(ArrayRef<LateConstruct> constructs, ArrayRef<Marker> markers, Listing *info) {
  if (constructs.size() < 2)
    return;
  const Types types = loneScalarsOf(constructs.front().regions.front()->construct.host(), markers);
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
    Run run(types);
    for (Instruction *at = first.regions.front()->construct.position; at; at = nextAfter(*at)) {
      if (const LateConstruct *construct = unused.lookup(at);
          construct && run.addConstruct(*construct)) {
        unused.erase(at);
        at = lastMarkerOf(*construct->regions.front()).ends.front();
      } else if (Instruction *end = joinedEnds.lookup(at)) {
        at = end;
      } else if (!run.addInstruction(*at)) {
        break;
      }
    }
    if (run.size() > 1)
      run.keep(info);
  }
}

} // namespace gangway
