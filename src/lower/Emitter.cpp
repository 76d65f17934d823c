#include "lower/Emitter.h"

#include "lower/AccessHints.h"
#include "lower/Privates.h"
#include "nest/Operations.h"
#include "nest/Simplify.h"
#include "plan/Bands.h"
#include "simt/TeamReductions.h"

using namespace llvm;

namespace gangway {
namespace {

using Gangs = KernelPlan::Gangs;

/// Each distinct address may become a parameter, and parameters are limited.
constexpr size_t mostComputedAddresses = 64;

/// What the region's values have become, in one of the iterations that a thread runs at once.
struct Copy {
  DenseMap<const Value *, Value *> values;
  /// Counters that are a constant past another value.
  DenseMap<const Value *, std::pair<Value *, std::int64_t>> shifted;

  Value *operator[](Value *value) const {
    if (!isa<Instruction>(value))
      return value;
    Value *made = values.lookup(value);
    if (!made)
      internalError("'" + value->getName() + "' is used in a kernel that does not compute it");
    return made;
  }
};
using Copies = ArrayRef<Copy *>;

class Emitter {
public:
  Emitter(Facts &facts, const Variant &variant, const KernelPlan &kernel, bool onCpu,
          Function &into)
      : facts(facts), nest(facts.nest), region(nest.region), variant(variant), kernel(kernel),
        schedule(onCpu ? kernel.cpu : kernel.simt), onCpu(onCpu), into(into),
        builder(BasicBlock::Create(into.getContext(), "entry", &into)),
        threads(onCpu ? Threads(builder, into.getArg(1), into.getArg(2))
                      : Threads(builder, schedule.threadAxes)),
        hints(facts, variant, kernel) {}

  void run();

private:
  Value *read(Input::Kind kind, Value *value = nullptr);
  Value *compute(const Polynomial &polynomial);
  void locate(const Instruction &original);
  void allocatePrivates();

  void emitItems(ArrayRef<Item> items, Copies copies, Axes team);
  void emitItem(const Item &item, Copies copies, Axes team);
  void emitFlow(const Item &item, Copy &copy, Axes team);
  void emitInstruction(Instruction &original, Copy &copy, Axes team);
  bool emitOperation(CallInst &call, Copy &copy, Axes team);
  Value *emitInput(const CallInst &call);
  void storeResult(const CallInst &result, Value *value);
  Instruction *clone(Instruction &original, Copy &copy);
  Value *computedAddress(const Instruction &original, const Copy &copy);

  void emitLoop(const CountedLoop &loop, Copies copies, Axes team);
  Value *tripsOf(const CountedLoop &loop, const Copy &copy);
  Values iterate(const CountedLoop &loop, Copies copies, Axes team, const Values &carried);
  Values iterateInterleaved(const CountedLoop &loop, Copy &copy, Axes team, const Values &carried);
  Values emitIteration(const CountedLoop &loop, Copies copies, Axes team, Value *index,
                       const Values &carried);
  Values emitBody(const CountedLoop &loop, Copies copies, Axes team, const Values &carried);
  Values finishLoop(const CountedLoop &loop, const Copy &copy, Axes team, const Values &before,
                    Values after);
  void finishRedundantKernel(const Copy &top);
  std::vector<ArrayCopy> arrayCopies(ArrayRef<CallInst *> reductions, const Copy &copy) const;

  Facts &facts;
  const Nest &nest;
  Region &region;
  const Variant &variant;
  const KernelPlan &kernel;
  const Schedule &schedule;
  bool onCpu;
  Function &into;
  IRBuilder<> builder;
  Threads threads;
  AccessHints hints;

  DenseMap<const Value *, Value *> privates; ///< Null for those on a growing stack.
  bool stackGrows = false;
  SmallPtrSet<const Instruction *, 16> reorderable;
  DenseMap<const Value *, Value *> firstValues; ///< Of the gang results.
  DenseMap<const MDNode *, MDNode *> locations;
  MDNode *accessGroup = nullptr; ///< Of the SIMD loop being emitted.
};

Value *Emitter::read(Input::Kind kind, Value *value) {
  return region.read(builder, {.kind = kind, .type = builder.getPtrTy(), .value = value});
}

Value *Emitter::compute(const Polynomial &polynomial) {
  if (const std::optional<std::int64_t> constant = polynomial.asConstant())
    return builder.getInt64(*constant);
  return region.read(
      builder,
      {.kind = Input::Kind::Computed, .type = builder.getInt64Ty(), .polynomial = polynomial});
}

void Emitter::locate(const Instruction &original) {
  if (DISubprogram *scope = into.getSubprogram(); scope && original.getDebugLoc())
    builder.SetCurrentDebugLocation(DebugLoc::replaceInlinedAtSubprogram(
        original.getDebugLoc(), *scope, into.getContext(), locations));
}

void Emitter::allocatePrivates() {
  using Kind = PrivatePlace::Kind;
  const std::vector<PrivatePlace> places = placePrivates(facts, variant, kernel, schedule, onCpu);
  const Axes block = threads.axes();
  const Axes rows = block & axisBit(1);
  const PrivateLayout layout =
      layOutPrivates(builder, facts, places, threads.count(rows),
                     [&](const Polynomial &size) { return compute(size); });
  const auto skip = [&](Value *base, Value *count, Value *bytes) {
    return builder.CreatePtrAdd(base, builder.CreateMul(count, bytes));
  };
  Value *allThreads = builder.CreateMul(threads.count(block), layout.threadBytes);
  Value *gang = skip(read(Input::Kind::Privates), threads.gangRank(),
                     builder.CreateAdd(layout.gangBytes, allThreads));
  Value *thread =
      skip(builder.CreatePtrAdd(gang, layout.gangBytes), threads.rank(block), layout.threadBytes);

  for (const auto [place, slot] : zip_equal(places, layout.slots)) {
    AllocaInst *variable = place.variable;
    const std::uint64_t bytes = bytesOf(facts, *variable).constantTerm();
    Value *&memory = privates[variable];
    switch (place.kind) {
    case Kind::Stack:
      memory = allocateBytes(builder, bytes, variable->getName());
      cast<AllocaInst>(memory)->setAlignment(variable->getAlign());
      break;
    case Kind::GrowingStack: stackGrows = true; break;
    case Kind::Shared: memory = createSharedMemory(builder, bytes); break;
    case Kind::Gang:
    case Kind::Thread:
      memory = builder.CreatePtrAdd(place.kind == Kind::Gang ? gang : thread, slot.first);
      break;
    case Kind::Row:
      memory = skip(builder.CreatePtrAdd(gang, slot.first), threads.rank(rows), slot.second);
      break;
    case Kind::Region: memory = read(Input::Kind::Storage, variable); break;
    }
  }
}

void Emitter::run() {
  if (DISubprogram *scope = into.getSubprogram())
    builder.SetCurrentDebugLocation(DILocation::get(into.getContext(), scope->getLine(), 0, scope));
  for (const auto &[loop, verdict] : variant.verdicts)
    for (const Carried &carried : verdict.carried)
      if (verdict.parallel)
        reorderable.insert_range(carried.operations);
  allocatePrivates();

  Copy top;
  const auto inFrame = [&](const Value *value) {
    return offsetBy(builder, read(Input::Kind::Frame), variant.frameOffsets.at(value));
  };
  for (const Instruction *value : kernel.imports)
    top.values[value] = builder.CreateLoad(value->getType(), inFrame(value));
  Axes team = threads.axes();
  for (const Item *item : kernel.items) {
    emitItem(*item, &top, team);
    if (item->loop && kernel.gangs == Gangs::Sharing)
      team = 0;
  }
  if (kernel.gangs == Gangs::Redundant)
    finishRedundantKernel(top);
  else
    for (const ArrayCopy &array : arrayCopies(nest.arrayReductions, top))
      finishInTeam(builder, threads, team, array);
  emitWhen(builder, threads.isLeader(team), [&] {
    for (Instruction *value : kernel.exports)
      builder.CreateStore(top[value], inFrame(value));
  });
  builder.CreateRetVoid();
  removeDeadCode(into);
}

void Emitter::emitItems(ArrayRef<Item> items, Copies copies, Axes team) {
  for (const Item &item : items)
    emitItem(item, copies, team);
}

void Emitter::emitItem(const Item &item, Copies copies, Axes team) {
  BasicBlock *first = item.blocks.front();
  if (item.loop) {
    emitLoop(*item.loop, copies, team);
  } else if (item.blocks.size() == 1 && first->getTerminator()->getNumSuccessors() <= 1) {
    for (Instruction &instruction : drop_end(*first))
      for (Copy *copy : copies)
        emitInstruction(instruction, *copy, team);
  } else {
    for (Copy *copy : copies)
      emitFlow(item, *copy, team);
  }
}

/// Copies control flow as it is. Every thread of the team takes the same path through it.
void Emitter::emitFlow(const Item &item, Copy &copy, Axes team) {
  const CountedLoop *scope = nest.loopOf(item.blocks.front());
  DenseMap<const BasicBlock *, BasicBlock *> starts;
  DenseMap<const BasicBlock *, BasicBlock *> ends;
  std::vector<BasicBlock *> blocks;
  for (BasicBlock *block : item.blocks)
    if (const CountedLoop *loop = nest.loopAt(block);
        loop ? loop->parent == scope : nest.loopOf(block) == scope) {
      blocks.push_back(block);
      starts[block] = BasicBlock::Create(into.getContext(), block->getName(), &into);
    }
  BasicBlock *after = BasicBlock::Create(into.getContext(), "after", &into);
  const auto target = [&](const BasicBlock *block) { return starts.lookup_or(block, after); };
  builder.CreateBr(starts[blocks.front()]);

  std::vector<PHINode *> phis;
  for (BasicBlock *block : blocks) {
    builder.SetInsertPoint(starts[block]);
    Instruction *end = block->getTerminator();
    if (const CountedLoop *loop = nest.loopAt(block)) {
      emitLoop(*loop, &copy, team);
      builder.CreateBr(target(end->getSuccessor(1)));
    } else {
      for (PHINode &phi : block->phis()) {
        phis.push_back(&phi);
        copy.values[&phi] = builder.CreatePHI(phi.getType(), phi.getNumIncomingValues());
      }
      for (Instruction &instruction : make_range(block->getFirstNonPHIIt(), end->getIterator()))
        emitInstruction(instruction, copy, team);
      if (isa<ReturnInst>(end))
        builder.CreateBr(after);
      else
        for (Use &operand : clone(*end, copy)->operands())
          if (auto *successor = dyn_cast<BasicBlock>(operand))
            operand.set(target(successor));
    }
    ends[block] = builder.GetInsertBlock();
  }
  for (PHINode *phi : phis)
    for (const auto [value, source] : zip(phi->incoming_values(), phi->blocks()))
      cast<PHINode>(copy[phi])->addIncoming(copy[value], ends[source]);
  builder.SetInsertPoint(after);
}

void Emitter::emitInstruction(Instruction &original, Copy &copy, Axes team) {
  locate(original);
  if (auto *call = dyn_cast<CallInst>(&original); call && emitOperation(*call, copy, team))
    return;
  Value *made = nullptr;
  if (isa<AllocaInst>(original)) {
    const auto found = privates.find(&original);
    made = found == privates.end() ? allocateBytes(builder, 1) : found->second;
  } else if (original.isLifetimeStartOrEnd() || (isStackMark(original) && !stackGrows)) {
    made = PoisonValue::get(builder.getPtrTy());
  } else if (team && hasEffect(original)) {
    // One thread acts for its team, and tells the others what came of it.
    const Axes fenced = schedule.fenced.contains(&original) ? team : 0;
    const bool used = !original.use_empty();
    threads.barrier(fenced);
    const Values result = emitIf(
        builder, threads.isLeader(team), [&] { return Values(used, clone(original, copy)); },
        [&] { return used ? Values{Constant::getNullValue(original.getType())} : Values(); });
    threads.barrier(fenced);
    if (used)
      copy.values[&original] = threads.broadcast(team, result[0]);
    return;
  }
  made = made ? made : clone(original, copy);
  copy.values[&original] = made;
}

bool Emitter::emitOperation(CallInst &call, Copy &copy, Axes team) {
  if (isOperation(&call, Operation::Input)) {
    Value *value = emitInput(call);
    for (const GangResult &reduced : variant.gangResults)
      if (reduced.first == &call) {
        firstValues[&call] = value;
        value = Reducer(reduced.fold, value).identity();
      }
    copy.values[&call] = value;
  } else if (isOperation(&call, Operation::Fold)) {
    Value *folded = Reducer(static_cast<Fold>(numberOf(call)), call.getType())
                        .combine(builder, copy[call.getOperand(1)], copy[call.getOperand(2)]);
    if (onCpu && isa<FPMathOperator>(folded))
      cast<Instruction>(folded)->setHasAllowReassoc(true);
    copy.values[&call] = folded;
  } else if (isOperation(&call, Operation::Result)) {
    if (kernel.gangs != Gangs::Redundant) {
      threads.barrier(team);
      emitWhen(builder, threads.isLeader(team),
               [&] { storeResult(call, copy[call.getOperand(1)]); });
    }
  } else if (is_contained(nest.arrayReductions, &call)) {
    startArrayReduction(builder, arrayCopies(&call, copy).front());
  } else {
    return isOperation(&call, Operation::LoopTag) || isOperation(&call, Operation::ArrayReduction);
  }
  return true;
}

Value *Emitter::emitInput(const CallInst &call) {
  Input input = *region.inputOf(&call);
  if (input.kind != Input::Kind::Scalar)
    return region.read(builder, input);
  Value *onDevice =
      region.read(builder, {Input::Kind::DeviceCopy, builder.getPtrTy(), input.capture,
                            input.offset, nullptr, Polynomial(), input.type});
  const auto fromDevice = [&] { return Values{builder.CreateLoad(input.type, onDevice)}; };
  input.kind = Input::Kind::Word;
  return emitIf(builder, builder.CreateIsNotNull(onDevice), fromDevice, [&] {
    return Values{input.capture->isOnDevice() ? Constant::getNullValue(input.type)
                                              : static_cast<Value *>(region.read(builder, input))};
  })[0];
}

void Emitter::storeResult(const CallInst &result, Value *value) {
  const Input first = region.inputs[numberOf(result)];
  builder.CreateStore(value,
                      region.read(builder, {Input::Kind::Result, builder.getPtrTy(), first.capture,
                                            first.offset, nullptr, Polynomial(), first.type}));
}

Instruction *Emitter::clone(Instruction &original, Copy &copy) {
  Value *address = computedAddress(original, copy);
  Instruction *made = original.clone();
  for (Use &operand : made->operands())
    operand.set(copy[operand]);
  if (address)
    made->setOperand(isa<StoreInst>(made) ? 1 : 0, address);
  made->dropUnknownNonDebugMetadata(
      {LLVMContext::MD_tbaa, LLVMContext::MD_range, LLVMContext::MD_prof, LLVMContext::MD_fpmath});
  builder.Insert(made, original.getName());
  made->setDebugLoc(builder.getCurrentDebugLocation());
  hints.apply(original, *made);
  if (accessGroup && isa<LoadInst, StoreInst>(made))
    made->setMetadata(LLVMContext::MD_access_group, accessGroup);
  if (reorderable.contains(&original)) {
    made->dropPoisonGeneratingFlags();
    if (onCpu && isa<FPMathOperator>(made)) {
      made->setHasAllowReassoc(true);
      made->setHasNoSignedZeros(true);
    }
  }
  return made;
}

/// A GPU thread runs few iterations, so it cannot hoist the arithmetic of an address that does not
/// vary. The host does it instead. Interleaved iterations also come to share their addresses.
Value *Emitter::computedAddress(const Instruction &original, const Copy &copy) {
  if (onCpu || kernel.gangs == Gangs::One || !isa<LoadInst, StoreInst>(original) ||
      hints.accessCount() > mostComputedAddresses)
    return nullptr;
  const std::vector<const Access *> accesses = facts.memory.of(&original);
  if (accesses.size() != 1 || !accesses[0]->offset || !accesses[0]->object->capture)
    return nullptr;
  Polynomial rest = *accesses[0]->offset;
  SmallVector<std::pair<Value *, Polynomial>> terms;
  for (const CountedLoop *loop = accesses[0]->loop; loop; loop = loop->parent) {
    const Polynomial step = rest.coefficient(loop->counter);
    if (step.isZero())
      continue;
    const auto [counter, shift] =
        copy.shifted.lookup_or(loop->counter, std::pair(copy[loop->counter], std::int64_t{0}));
    if (!facts.host.has(step))
      return nullptr;
    rest = rest.without(loop->counter) + step * Polynomial(shift);
    terms.emplace_back(counter, step);
  }
  if (!facts.host.has(rest))
    return nullptr;
  Value *address = copy[accesses[0]->object->root];
  for (const auto &[counter, step] : reverse(terms))
    address = builder.CreatePtrAdd(address, builder.CreateMul(counter, compute(step)));
  const std::int64_t constant = rest.constantTerm();
  return offsetBy(builder, builder.CreatePtrAdd(address, compute(rest - Polynomial(constant))),
                  constant);
}

std::vector<ArrayCopy> Emitter::arrayCopies(ArrayRef<CallInst *> reductions,
                                            const Copy &copy) const {
  std::vector<ArrayCopy> arrays;
  for (const CallInst *call : reductions)
    arrays.push_back({&region.tables.arrayReductions[numberOf(*call)], copy[call->getOperand(1)],
                      copy[call->getOperand(2)], copy[call->getOperand(3)]});
  return arrays;
}

Value *Emitter::tripsOf(const CountedLoop &loop, const Copy &copy) {
  const Polynomial trips = facts.host.tripsOf(loop);
  return !onCpu && !schedule.of(loop).spread.empty() && facts.host.has(trips) ? compute(trips)
                                                                              : copy[loop.trips];
}

void Emitter::emitLoop(const CountedLoop &loop, Copies copies, Axes team) {
  const LoopSchedule &placed = schedule.of(loop);
  const std::vector<Carried> &carried = variant.of(loop).carried;
  const Axes fenced = schedule.fenced.contains(&loop) ? team : 0;
  locate(*loop.cycle->getHeader()->getTerminator());
  Values before;
  for (const Copy *copy : copies)
    for (const Carried &each : carried)
      before.push_back((*copy)[loop.before(each.phi)]);
  Values start = before;
  for (size_t index = 0; placed.leadsBand && index < carried.size(); ++index)
    if (const std::optional<Fold> fold = carried[index].fold) {
      before[index] = builder.CreateFreeze(before[index]);
      start[index] = Reducer(*fold, before[index]).identity();
    }
  for (const ArrayCopy &array : arrayCopies(loop.arrayReductions, *copies.front()))
    startArrayReduction(builder, array);

  threads.barrier(fenced);
  Values after = placed.isFused ? emitBody(loop, copies, team, start)
                                : iterate(loop, copies, team & ~placed.threadAxes(), start);
  threads.barrier(fenced);
  if (placed.leadsBand || !loop.arrayReductions.empty())
    after = finishLoop(loop, *copies.front(), team, before, after);
  const auto *value = after.begin();
  for (Copy *copy : copies)
    for (const Carried &each : carried)
      copy->values[each.phi] = *value++;
}

Values Emitter::iterate(const CountedLoop &loop, Copies copies, Axes team, const Values &carried) {
  const LoopSchedule &placed = schedule.of(loop);
  if (placed.copies > 1)
    return iterateInterleaved(loop, *copies.front(), team, carried);
  Steps steps{builder.getInt64(0), tripsOf(loop, *copies.front()), builder.getInt64(1)};
  const auto atLeastZero = [&](Value *trips) {
    return builder.CreateBinaryIntrinsic(Intrinsic::smax, trips, builder.getInt64(0));
  };
  for (const CountedLoop *inner : placed.fused)
    steps.end = builder.CreateMul(steps.end, atLeastZero((*copies.front())[inner->trips]));
  if (!placed.spread.empty() && onCpu) {
    Value *all = atLeastZero(steps.end);
    Value *gang = threads.index(placed.spread);
    Value *gangs = threads.size(placed.spread);
    steps.first = builder.CreateUDiv(builder.CreateMul(all, gang), gangs);
    steps.end =
        builder.CreateUDiv(builder.CreateMul(all, builder.CreateAdd(gang, steps.step)), gangs);
  } else if (!placed.spread.empty()) {
    steps.first = threads.index(placed.spread);
    steps.step = threads.size(placed.spread);
    steps.properties.push_back(neverUnroll(into.getContext()));
  }
  const bool writesPrivate = any_of(facts.memory.in(loop), [](const Access *access) {
    return access->writes && access->object->kind == Object::Kind::Private;
  });
  if (placed.simd && !writesPrivate) {
    LLVMContext &context = into.getContext();
    accessGroup = MDNode::getDistinct(context, {});
    steps.properties.push_back(
        MDNode::get(context, {MDString::get(context, "llvm.loop.parallel_accesses"), accessGroup}));
  }
  const Values after = emitFor(builder, steps, carried, [&](Value *index, const Values &values) {
    return emitIteration(loop, copies, team, index, values);
  });
  accessGroup = nullptr;
  return after;
}

/// Along axis 0 a thread's iterations are a block apart, so that neighbours still read neighbours.
/// Along the others they are consecutive, so that they share what they read.
Values Emitter::iterateInterleaved(const CountedLoop &loop, Copy &copy, Axes team,
                                   const Values &carried) {
  const LoopSchedule &placed = schedule.of(loop);
  const std::vector<Carried> &kinds = variant.of(loop).carried;
  const bool consecutive = placed.spread.back().axis != 0;
  Value *count = builder.getInt64(placed.copies);
  Value *apart = consecutive ? builder.getInt64(1) : threads.size(placed.spread.back());
  Value *first = builder.CreateNSWMul(threads.index(placed.spread), count);
  if (!consecutive)
    first = builder.CreateNSWAdd(
        builder.CreateNSWMul(builder.CreateNSWMul(threads.index(placed.spread.front()), apart),
                             count),
        threads.index(placed.spread.back()));
  Value *trips = tripsOf(loop, copy);
  const Steps steps{first,
                    trips,
                    builder.CreateNSWMul(threads.size(placed.spread), count),
                    {neverUnroll(into.getContext())}};

  return emitFor(builder, steps, carried, [&](Value *index, const Values &values) {
    const auto nth = [&](std::int64_t number) {
      return builder.CreateNSWAdd(index, builder.CreateNSWMul(apart, builder.getInt64(number)));
    };
    const auto together = [&] {
      std::vector<Copy> copies(placed.copies, copy);
      Values starts;
      for (const auto [number, each] : enumerate(copies)) {
        each.values[loop.counter] = nth(static_cast<std::int64_t>(number));
        if (consecutive)
          each.shifted[loop.counter] = {index, number};
        for (const auto [kind, value] : zip_equal(kinds, values))
          starts.push_back(number && kind.fold ? Reducer(*kind.fold, value).identity() : value);
      }
      Values ends = emitBody(loop, to_vector(make_pointer_range(copies)), team, starts);
      for (size_t at = kinds.size(); at < ends.size(); ++at)
        if (const size_t own = at % kinds.size(); kinds[own].fold)
          ends[own] = Reducer(*kinds[own].fold, values[own]).combine(builder, ends[own], ends[at]);
      ends.resize(kinds.size());
      return ends;
    };
    return emitIf(builder, builder.CreateICmpSLT(nth(placed.copies - 1), trips), together, [&] {
      return emitFor(builder, {index, trips, apart, steps.properties}, values,
                     [&](Value *one, const Values &sums) {
                       return emitIteration(loop, &copy, team, one, sums);
                     });
    });
  });
}

Values Emitter::emitIteration(const CountedLoop &loop, Copies copies, Axes team, Value *index,
                              const Values &carried) {
  for (const CountedLoop *inner : reverse(schedule.of(loop).fused)) {
    Value *trips = (*copies.front())[inner->trips];
    Value *counter = builder.CreateURem(index, trips);
    index = builder.CreateUDiv(index, trips);
    for (Copy *copy : copies)
      copy->values[inner->counter] = counter;
  }
  for (Copy *copy : copies)
    copy->values[loop.counter] = index;
  return emitBody(loop, copies, team, carried);
}

Values Emitter::emitBody(const CountedLoop &loop, Copies copies, Axes team, const Values &carried) {
  const std::vector<PHINode *> phis = loop.carried();
  const auto *value = carried.begin();
  for (Copy *copy : copies)
    for (const PHINode *phi : phis)
      copy->values[phi] = *value++;
  emitItems(loop.body, copies, team);
  Values next;
  for (const Copy *copy : copies)
    for (const PHINode *phi : phis)
      next.push_back((*copy)[loop.next(phi)]);
  return next;
}

/// Turns each thread's partial results into the values that the loop leaves.
Values Emitter::finishLoop(const CountedLoop &loop, const Copy &copy, Axes team,
                           const Values &before, Values after) {
  const LoopSchedule &placed = schedule.of(loop);
  const bool endsKernel = placed.acrossGangs && kernel.gangs == Gangs::Sharing;
  const Axes merged = endsKernel || placed.bandAxes ? team : 0;
  std::vector<Partial> partials;
  std::vector<size_t> places;
  for (const auto [index, each] : enumerate(variant.of(loop).carried))
    if (placed.leadsBand && each.fold) {
      const Reducer reducer(*each.fold, before[index]);
      // Threads that the band did not spread over hold copies, which count once.
      partials.push_back({reducer, builder.CreateSelect(threads.isLeader(merged & ~placed.bandAxes),
                                                        after[index], reducer.identity())});
      places.push_back(index);
    }
  const std::vector<ArrayCopy> arrays = arrayCopies(loop.arrayReductions, copy);
  Values totals;
  if (!endsKernel) {
    for (const Partial &partial : partials)
      totals.push_back(
          threads.broadcast(merged, threads.reduce(merged, partial.reducer, partial.value)));
    for (const ArrayCopy &array : arrays)
      finishInTeam(builder, threads, team, array);
  } else if (!partials.empty() || !arrays.empty()) {
    totals = finishAcrossGangs(builder, threads, partials, arrays, read(Input::Kind::Partials),
                               read(Input::Kind::Ticket));
  }
  for (const auto [partial, place, total] : zip_equal(partials, places, totals))
    after[place] = partial.reducer.combine(builder, before[place], total);
  return after;
}

void Emitter::finishRedundantKernel(const Copy &top) {
  const std::vector<CallInst *> results = operationsIn(*region.function, Operation::Result);
  if (results.empty() && nest.arrayReductions.empty())
    return;
  std::vector<Partial> partials;
  for (const GangResult &each : variant.gangResults) {
    const Reducer reducer(each.fold, firstValues[each.first]);
    partials.push_back(
        {reducer, builder.CreateSelect(threads.isLeader(threads.axes()),
                                       top[each.result->getOperand(1)], reducer.identity())});
  }
  const Values totals =
      finishAcrossGangs(builder, threads, partials, arrayCopies(nest.arrayReductions, top),
                        read(Input::Kind::Partials), read(Input::Kind::Ticket));
  for (const CallInst *result : results) {
    Value *value = top[result->getOperand(1)];
    for (const auto [each, partial, total] : zip_equal(variant.gangResults, partials, totals))
      if (each.result == result)
        value = partial.reducer.combine(builder, firstValues[each.first], total);
    storeResult(*result, value);
  }
}

} // namespace

void emitKernel(Facts &facts, const Variant &variant, const KernelPlan &kernel, bool onCpu,
                Function &into) {
  Emitter(facts, variant, kernel, onCpu, into).run();
}

GangReductions gangReductionsOf(const Nest &nest, const Variant &variant,
                                const KernelPlan &kernel) {
  GangReductions reductions;
  if (kernel.gangs == Gangs::Redundant) {
    for (const GangResult &each : variant.gangResults)
      reductions.scalars.push_back(each.first->getType());
    reductions.arrays = nest.arrayReductions;
  } else if (kernel.gangs == Gangs::Sharing) {
    const CountedLoop &loop = *topLoops(kernel).front();
    for (const Carried &each : variant.of(loop).carried)
      if (each.fold)
        reductions.scalars.push_back(each.phi->getType());
    reductions.arrays = loop.arrayReductions;
  }
  return reductions;
}

} // namespace gangway
