#include "plan/MovedLoop.h"

#include "nest/Operations.h"
#include "nest/Simplify.h"
#include "plan/RegionPlan.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace gangway {
namespace {

using Gangs = KernelPlan::Gangs;

/// Whether threads share a sum of reals, whose bits would then depend on the plan.
bool reordersSums(const Variant &variant) {
  return any_of(variant.kernels, [&](const KernelPlan &kernel) {
    return any_of(kernel.simt->layout.loops, [&](const auto &placed) {
      return any_of(variant.of(*placed.first).carried, [](const Carried &each) {
        return each.fold && !each.phi->getType()->isIntegerTy();
      });
    });
  });
}

/// Whether a pass leaves nothing but its stores to arrays, and has no schedule that would be lost.
bool canRepeat(const RegionPlan &plan) {
  const Region &region = *plan.region;
  const Variant &best = plan.plan.best;
  const auto isSpecial = [](const KernelPlan &kernel) {
    return !all_of(kernel.special, std::mem_fn(&Schedule::keepsOrder));
  };
  const auto isCopied = [](const Object &object) {
    return object.capture && object.capture->sharing == Capture::Sharing::FirstPrivate &&
           (object.written || object.capture->isHandle());
  };
  // The analysis may take a loop's atomics in any order, but those of passes have theirs.
  if (any_of(plan.facts().memory.accesses, std::mem_fn(&Access::atomic)))
    return false;
  return plan.facts().doubts.empty() && !plan.facts().gangsRace && !plan.inMemory &&
         !best.gangsKeepState && best.hostLoops.empty() && !reordersSums(best) &&
         none_of(best.kernels, isSpecial) && none_of(plan.facts().memory.objects, isCopied) &&
         none_of(plan.data, std::mem_fn(&DataDecision::mayHaveRows)) &&
         operationsIn(*region.function, Operation::Result).empty() &&
         operationsIn(*region.function, Operation::ArrayReduction).empty();
}

/// A product that one pass stores is rounded, and must not become part of the next one's sum.
void keepStoresRounded(Function &function) {
  using namespace PatternMatch;
  for (Instruction &each : instructions(function)) {
    Value *value = isa<StoreInst>(each) ? each.getOperand(0) : nullptr;
    if (value && value->getType()->isFloatingPointTy() &&
        (isa<PHINode, SelectInst, UnaryOperator>(value) ||
         match(value, m_FMul(m_Value(), m_Value()))))
      each.setOperand(0, IRBuilder<>(&each).CreateArithmeticFence(value, value->getType()));
  }
}

/// A copy of the region's function in a counted loop.
Function *repeat(Region &region, const HostLoop &loop, Value *passes) {
  ValueToValueMapTy copies;
  Function *function = copyRegionFunction(*region.function, copies);
  keepStoresRounded(*function);
  BasicBlock *body = &function->getEntryBlock();
  const auto newBlock = [&](const char *name, BasicBlock *before) {
    return BasicBlock::Create(function->getContext(), name, function, before);
  };
  BasicBlock *entry = newBlock("entry", body);
  BasicBlock *header = newBlock("pass", body);
  BasicBlock *start = newBlock("pass.start", body);
  BasicBlock *latch = newBlock("pass.next", nullptr);
  for (BasicBlock &block : *function)
    if (isa_and_nonnull<ReturnInst>(block.getTerminator())) {
      block.getTerminator()->eraseFromParent();
      BranchInst::Create(latch, &block);
    }
  BasicBlock *exit = newBlock("exit", nullptr);
  ReturnInst::Create(function->getContext(), exit);

  const std::vector<CallInst *> inputs = operationsIn(*function, Operation::Input);
  IRBuilder<> builder(entry);
  Value *trips = region.read(builder, {.type = passes->getType(), .value = passes});
  const BasicBlock::iterator entered = builder.CreateBr(header)->getIterator();
  for (Instruction &each : make_early_inc_range(*body))
    if (isa<AllocaInst>(each) && isa<Constant>(each.getOperand(0)))
      each.moveBefore(entered);

  builder.SetInsertPoint(header);
  builder.SetCurrentDebugLocation(loop.test->getDebugLoc());
  PHINode *counter = builder.CreatePHI(trips->getType(), 2, "counter");
  addTag(*counter, tags::counter);
  builder.CreateCondBr(builder.CreateICmpSLT(counter, trips), start, exit);
  builder.SetInsertPoint(latch);
  counter->addIncoming(builder.getInt64(0), entry);
  counter->addIncoming(builder.CreateNSWAdd(counter, builder.getInt64(1)), latch);
  builder.CreateBr(header);

  builder.SetInsertPoint(start);
  std::map<unsigned, std::vector<Use *>> uses;
  std::map<unsigned, Value *> firsts;
  for (CallInst *input : inputs) {
    input->moveBefore(entered);
    append_range(uses[numberOf(*input)], make_pointer_range(input->uses()));
    firsts[numberOf(*input)] = input;
  }
  for (const auto &[number, induction] : loop.inductions) {
    Value *first =
        builder.CreateAdd(builder.CreateSExt(firsts.at(induction.origin), counter->getType()),
                          builder.getInt64(induction.offset));
    Value *value =
        builder.CreateAdd(first, builder.CreateMul(counter, builder.getInt64(induction.step)));
    value = builder.CreateTrunc(value, firsts.at(number)->getType(), "", /*IsNUW=*/false,
                                /*IsNSW=*/true);
    for (Use *use : uses.at(number))
      use->set(value);
  }
  builder.CreateBr(body);
  return function;
}

/// Whether each pass has private variables of its own, within the loops that had them.
bool keepsScopes(const Memory &memory) {
  return all_of(memory.objects, [](const Object &object) {
    return object.kind != Object::Kind::Private || (object.scope && object.scope->parent);
  });
}

/// Whether the passes go through an array. Those that repeat the same work may be there to be
/// timed.
bool sweeps(const Facts &facts) {
  return any_of(facts.memory.accesses, [&](const Access &access) {
    return access.offset && !access.offset->coefficient(facts.nest.loops.front().counter).isZero();
  });
}

/// Whether the plan is one launch, whose gangs do not count on having all been there before.
bool isOneLaunch(const Variant &variant) {
  return variant.kernels.size() == 1 && variant.hostLoops.empty() && variant.parts.empty() &&
         !variant.gangsKeepState &&
         (variant.kernels.front().gangs != Gangs::One ||
          variant.kernels.front().simt->layout.threadAxes);
}

/// Returns false if the host cannot count one of them.
bool findConfined(const Variant &variant, std::vector<const CountedLoop *> &confined) {
  for (const CountedLoop &loop : variant.facts->nest.loops) {
    const CountedLoop *outer = loop.parent;
    while (outer && variant.of(*outer).parallel)
      outer = outer->parent;
    const Layout &layout = variant.kernels.front().simt->layout;
    const CountedLoop *leader = &loop;
    while (layout.of(*leader).isCollapsed)
      leader = leader->parent;
    if (is_contained(confined, loop.parent) ||
        (outer && variant.of(loop).parallel && !layout.of(*leader).acrossGangs))
      confined.push_back(&loop);
  }
  return all_of(confined, [&](const CountedLoop *loop) {
    return variant.facts->host.canBoundTrips(*loop) &&
           loop->cycle->getSubLoops().size() == loop->children.size();
  });
}

/// Whether the host can tell if the passes stay within the data that the first has found.
bool hasFootprints(const RegionPlan &plan, Facts &facts) {
  return all_of(plan.data, [&](const DataDecision &data) {
    const Object *object = data.capture ? facts.memory.objectOf(*data.capture) : nullptr;
    return data.extent != DataDecision::Extent::Footprint || !object ||
           !footprintOf(facts, *object).reaches.empty();
  });
}

MovedLoopOwner planPasses(const RegionPlan &plan, Function &function, ScheduleTable table,
                          bool safePointers) {
  MovedLoopOwner moved(new MovedLoop(*plan.region, function, safePointers));
  Version &original = moved->versions.original();
  if (!sweeps(original.facts) || !keepsScopes(original.facts.memory) ||
      !hasFootprints(plan, original.facts))
    return nullptr;
  moved->versions.rewrite();
  moved->plan = makePlan(moved->versions, table);
  if (!isOneLaunch(moved->plan.best))
    moved->plan = makePlan(moved->versions, table, true);
  moved->plan.fallback.reset();
  moved->plan.best.isMoved = true;
  if (!isOneLaunch(moved->plan.best) || reordersSums(moved->plan.best) ||
      !findConfined(moved->plan.best, moved->confined))
    return nullptr;
  erase_if(moved->plan.best.kernels.front().special, std::not_fn(&Schedule::keepsOrder));
  return moved;
}

} // namespace

void MovedLoopDeleter::operator()(MovedLoop *moved) const {
  Function &function = moved->nest.function;
  delete moved;
  function.eraseFromParent();
}

MovedLoopOwner moveHostLoop(const RegionPlan &plan, ScheduleTable table, bool safePointers) {
  const std::optional<HostLoop> loop = canRepeat(plan) ? findHostLoop(plan.facts()) : std::nullopt;
  if (!loop)
    return nullptr;
  Region &region = *plan.region;
  IRBuilder<> builder(region.construct.position);
  Value *passes = loop->emitPasses(builder);
  if (isa<Constant>(passes))
    return nullptr;
  MovedLoopOwner moved = planPasses(plan, *repeat(region, *loop, passes), table, safePointers);
  if (!moved) {
    region.inputs.pop_back();
    RecursivelyDeleteTriviallyDeadInstructions(passes);
    return nullptr;
  }
  for (const unsigned number : make_first_range(loop->inductions))
    if (const Input &input = region.inputs[number]; input.kind == Input::Kind::Scalar)
      moved->mustBeAbsent.push_back(input.capture);
  moved->location = loop->location;
  moved->passes = passes;
  moved->skipped = addBypass(region);
  return moved;
}

} // namespace gangway
