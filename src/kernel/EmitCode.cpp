#include "kernel/AccessLabels.h"
#include "kernel/Emitter.h"
#include "kernel/Privates.h"
#include "nest/Operations.h"
#include "nest/Simplify.h"
#include "target/DeviceFlags.h"

using namespace llvm;

namespace gangway {
namespace {

using Gangs = KernelPlan::Gangs;

/// Each distinct address may become a parameter, and parameters are limited.
constexpr size_t mostComputedAddresses = 64;

} // namespace

Value *Emitter::read(Input::Kind kind, Value *value) {
  return parameters.read(builder, {.kind = kind, .type = builder.getPtrTy(), .value = value});
}

Value *Emitter::compute(const Polynomial &polynomial) {
  if (const std::optional<std::int64_t> constant = polynomial.asConstant())
    return builder.getInt64(*constant);
  return parameters.read(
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
  const std::vector<PrivatePlace> places = placePrivates(facts, variant, kernel, layout, onCpu);
  const Axes block = threads.axes();
  const Axes rows = block & axisBit(1);
  const PrivateLayout bytes = layOutPrivates(builder, facts, places, threads.count(rows),
                                             [&](const Polynomial &size) { return compute(size); });
  const auto skip = [&](Value *base, Value *count, Value *each) {
    return builder.CreatePtrAdd(base, builder.CreateMul(count, each));
  };
  Value *allThreads = builder.CreateMul(threads.count(block), bytes.threadBytes);
  Value *gang = skip(read(Input::Kind::Privates), threads.gangRank(),
                     builder.CreateAdd(bytes.gangBytes, allThreads));
  Value *ofThreads = builder.CreatePtrAdd(gang, bytes.gangBytes);

  for (const auto [place, slot] : zip_equal(places, bytes.slots)) {
    AllocaInst *variable = place.variable;
    const std::uint64_t size = bytesOf(facts, *variable).constantTerm();
    Value *&memory = privates[variable];
    switch (place.kind) {
    case Kind::Stack:
      memory = allocateBytes(builder, size, variable->getName());
      cast<AllocaInst>(memory)->setAlignment(variable->getAlign());
      break;
    case Kind::GrowingStack: stackGrows = true; break;
    case Kind::Shared: memory = createSharedMemory(builder, size); break;
    case Kind::Gang: memory = builder.CreatePtrAdd(gang, slot.first); break;
    case Kind::Thread: {
      Value *copies = skip(ofThreads, threads.count(block), slot.first);
      memory = skip(copies, threads.rank(block), slot.second);
      if (const Object &object = *find_if(
              facts.memory.objects, [&](const Object &each) { return each.root == variable; });
          !onCpu && elementBytesOf(facts, object))
        interleaved[&object] = copies;
      break;
    }
    case Kind::Row:
      memory = skip(builder.CreatePtrAdd(gang, slot.first), threads.rank(rows), slot.second);
      break;
    case Kind::Region: memory = read(Input::Kind::Storage, variable); break;
    }
  }
}

bool Emitter::gangsShareLoop() const {
  return kernel.shared || (kernel.claimed && layout.of(*kernel.claimed).acrossGangs);
}

void Emitter::run() {
  if (DISubprogram *scope = into.getSubprogram())
    builder.SetCurrentDebugLocation(DILocation::get(into.getContext(), scope->getLine(), 0, scope));
  for (const auto &[loop, verdict] : variant.verdicts)
    for (const Carried &carried : verdict.carried)
      if (verdict.parallel)
        for (const Instruction *operation : carried.operations)
          reorderable[operation] = &carried;
  if (layout.canReverseBlocks)
    threads.numberBlocksBy(parameters.read(builder, {Input::Kind::Order, builder.getInt64Ty()}),
                           layout.depthBytes > 0);
  if (layout.batchesLoads)
    into.addFnAttr(batchesLoadsKey);
  allocatePrivates();
  shown.begin(!onCpu, [&](Value *input) { return emitInput(*cast<CallInst>(input)); });

  Copy top;
  const auto inFrame = [&](const Value *value) {
    return offsetBy(builder, read(Input::Kind::Frame), variant.frameOffsets.at(value));
  };
  for (const CountedLoop *loop : variant.hostLoops)
    top.values[loop->counter] = parameters.read(
        builder,
        {.kind = Input::Kind::Counter, .type = builder.getInt64Ty(), .value = loop->counter});
  for (Instruction *value : kernel.imports)
    if (isa<AllocaInst>(value))
      emitInstruction(*value, top, 0);
    else if (!top.values.contains(value))
      top.values[value] = builder.CreateLoad(value->getType(), inFrame(value));
  Axes group = threads.axes();
  for (const Item *item : kernel.items) {
    emitItem(*item, &top, group);
    // One thread goes on after a loop that gangs have shared.
    if (item->loop && gangsShareLoop())
      group = 0;
  }
  if (kernel.gangs == Gangs::Redundant)
    finishRedundantKernel(top);
  else
    for (const ArrayCopy &array : arrayCopies(nest.arrayReductions, top))
      finishInGroup(builder, threads, group, array);
  threads.barrier(kernel.exports.empty() ? 0 : group);
  emitWhen(builder, threads.isLeader(group), [&] {
    for (const auto &[value, slot] : kernel.exports)
      builder.CreateStore(top[value], inFrame(slot));
  });
  builder.CreateRetVoid();
  shown.end();
  removeDeadCode(into);
}

void Emitter::emitItems(ArrayRef<Item> items, Copies copies, Axes group) {
  for (const Item &item : items)
    emitItem(item, copies, group);
}

void Emitter::emitItem(const Item &item, Copies copies, Axes group) {
  BasicBlock *first = item.blocks.front();
  if (item.loop) {
    emitLoop(*item.loop, copies, group);
  } else if (item.blocks.size() == 1) {
    for (Instruction &instruction :
         make_range(first->getFirstNonPHIIt(), first->getTerminator()->getIterator()))
      for (Copy *copy : copies)
        emitInstruction(instruction, *copy, group);
  } else {
    for (Copy *copy : copies)
      emitFlow(item, *copy, group);
  }
}

/// Copies control flow as it is. Every thread of the group takes the same path through it.
void Emitter::emitFlow(const Item &item, Copy &copy, Axes group) {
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
      emitLoop(*loop, &copy, group);
      builder.CreateBr(target(end->getSuccessor(1)));
    } else {
      for (PHINode &phi : block->phis()) {
        phis.push_back(&phi);
        copy.values[&phi] = builder.CreatePHI(phi.getType(), phi.getNumIncomingValues());
      }
      for (Instruction &instruction : make_range(block->getFirstNonPHIIt(), end->getIterator()))
        emitInstruction(instruction, copy, group);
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

void Emitter::emitInstruction(Instruction &original, Copy &copy, Axes group) {
  if (Value *given = copy.given.lookup(&original)) {
    copy.values[&original] = given;
    return;
  }
  locate(original);
  shown.follow(original, [&](Value *value) { return copy.values.lookup(value); });
  // Each gang has a last iteration of its own.
  if (hasTag(&original, tags::lastIteration) && any_of(variant.verdicts, [&](const auto &each) {
        return each.second.perGang &&
               cast<User>(original.getOperand(0))->getOperand(0) == each.first->counter;
      })) {
    copy.values[&original] = builder.getTrue();
    return;
  }
  if (Value *extremum = emitExtremum(original, copy)) {
    copy.values[&original] = extremum;
    return;
  }
  if (Value *subscript = emitWideSubscript(original, copy)) {
    copy.values[&original] = subscript;
    return;
  }
  if (auto *call = dyn_cast<CallInst>(&original); call && emitOperation(*call, copy, group))
    return;
  Value *made = nullptr;
  if (isa<AllocaInst>(original)) {
    const auto found = privates.find(&original);
    made = found == privates.end() ? allocateBytes(builder, 1) : found->second;
  } else if (original.isLifetimeStartOrEnd() || (isStackMark(original) && !stackGrows)) {
    made = PoisonValue::get(builder.getPtrTy());
  } else if (group && hasEffect(original)) {
    // One thread acts for its group, and tells the others what came of it.
    const Axes fenced = layout.fenced.contains(&original) ? group : 0;
    const bool used = !original.use_empty();
    threads.barrier(fenced);
    const Values result = emitIf(
        builder, threads.isLeader(group),
        [&] {
          if (used)
            return Values{clone(original, copy)};
          emitEffect(original, copy);
          return Values();
        },
        [&] { return used ? Values{Constant::getNullValue(original.getType())} : Values(); });
    threads.barrier(fenced);
    if (used)
      copy.values[&original] = threads.broadcast(group, result[0]);
    return;
  } else if (original.use_empty()) {
    emitEffect(original, copy);
    return;
  }
  made = made ? made : clone(original, copy);
  copy.values[&original] = made;
}

bool Emitter::emitOperation(CallInst &call, Copy &copy, Axes group) {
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
      threads.barrier(group);
      emitWhen(builder, threads.isLeader(group),
               [&] { storeResult(call, copy[call.getOperand(1)]); });
    }
  } else if (is_contained(nest.arrayReductions, &call)) {
    startArrayReduction(builder, arrayCopies(&call, copy).front());
  } else {
    return isOperation(&call, Operation::LoopTag) || isOperation(&call, Operation::ArrayReduction);
  }
  return true;
}

Instruction *Emitter::clone(Instruction &original, Copy &copy) {
  Value *address = computedAddress(original, copy);
  Instruction *made = original.clone();
  if (const auto accesses = facts.memory.of(&original); !address && accesses.size() == 1) {
    address = privateAddress(*accesses.front(), copy);
    if (address)
      setLoadStoreAlignment(made, Align(accesses.front()->bytes));
  }
  for (Use &operand : made->operands())
    operand.set(copy[operand]);
  if (address)
    made->setOperand(isa<StoreInst>(made) ? 1 : 0, address);
  made->dropUnknownNonDebugMetadata(
      {LLVMContext::MD_tbaa, LLVMContext::MD_range, LLVMContext::MD_prof, LLVMContext::MD_fpmath});
  builder.Insert(made, original.getName());
  made->setDebugLoc(builder.getCurrentDebugLocation());
  hints.apply(original, *made);
  labelAccess(facts, original, *made);
  if (isa<LoadInst, StoreInst>(made))
    inSimdLoop(made);
  if (copy.isInterleaved)
    widen(original, copy, *made);
  if (reorderable.contains(&original)) {
    made->dropPoisonGeneratingFlags();
    if (isInSimd(original) && isa<FPMathOperator>(made)) {
      made->setHasAllowReassoc(true);
      made->setHasNoSignedZeros(true);
    }
  }
  return made;
}

Value *Emitter::offsetOf(const Access &access, const Copy &copy) {
  return access.offset.value_or(Polynomial()).emit(builder, [&](Value *atom) {
    return copy[atom];
  });
}

Value *Emitter::privateAddress(const Access &access, const Copy &copy) {
  Value *copies = interleaved.lookup(access.object);
  if (!copies)
    return nullptr;
  Value *own = builder.CreateMul(threads.rank(threads.axes()), builder.getInt64(access.bytes));
  return builder.CreatePtrAdd(
      builder.CreatePtrAdd(copies, own),
      builder.CreateMul(offsetOf(access, copy), threads.count(threads.axes())));
}

/// LLVM joins neighbouring accesses once it knows how they are aligned.
void Emitter::widen(const Instruction &original, const Copy &copy, Instruction &made) const {
  const auto found =
      find_if(layout.wide, [&](const Access *each) { return each->at == &original; });
  if (found == layout.wide.end())
    return;
  const Polynomial offset = (*found)->offset.value_or(Polynomial());
  const CountedLoop &loop = *(*found)->loop;
  const std::int64_t step = offset.coefficient(loop.counter).constantTerm();
  const std::int64_t shift = copy.shifted.lookup(loop.counter).second;
  const LoopLayout &placed = layout.of(loop);
  // At the end of a row, a thread takes its iterations one by one.
  if (placed.consecutive && !copy.shifted.contains(loop.counter))
    return;
  const Align ofThread =
      commonAlignment(Align(gpu.wideBytes), step * (placed.consecutive ? placed.copies : 1));
  setLoadStoreAlignment(&made, commonAlignment(ofThread, offset.constantTerm() + (shift * step)));
}

/// A GPU thread runs few iterations, so it cannot hoist the arithmetic of an address that does not
/// vary. The host does it instead. Interleaved iterations also come to share their addresses.
Value *Emitter::computedAddress(const Instruction &original, const Copy &copy) {
  if (onCpu || (kernel.gangs == Gangs::One && !gangsShareLoop()) ||
      !isa<LoadInst, StoreInst>(original) || hints.accessCount() > mostComputedAddresses)
    return nullptr;
  const std::vector<const Access *> accesses = facts.memory.of(&original);
  const Access *access = accesses.size() == 1 ? accesses.front() : nullptr;
  if (!access || !access->offset || !access->object->capture)
    return nullptr;
  Polynomial rest = *access->offset;
  SmallVector<std::tuple<const CountedLoop *, Value *, Polynomial>> terms;
  for (const CountedLoop *loop = access->loop; loop; loop = loop->parent) {
    const Polynomial step = rest.coefficient(loop->counter);
    if (step.isZero())
      continue;
    const auto [counter, shift] =
        copy.shifted.lookup_or(loop->counter, std::pair(copy[loop->counter], std::int64_t{0}));
    if (!facts.host.has(step))
      return nullptr;
    rest = rest.without(loop->counter) + step * Polynomial(shift);
    terms.emplace_back(loop, counter, step);
  }
  if (!facts.host.has(rest))
    return nullptr;

  Value *ofThread = nullptr;
  Value *ofIteration = nullptr;
  for (const auto &[loop, counter, step] : reverse(terms)) {
    const LoopLayout &placed = layout.of(*loop);
    Value *&sum = placed.spread.empty() && !placed.isCollapsed ? ofIteration : ofThread;
    Value *term = builder.CreateMul(counter, compute(step));
    sum = sum ? builder.CreateAdd(sum, term) : term;
  }
  const std::int64_t constant = rest.constantTerm();
  Value *address = parameters.read(builder, {.kind = Input::Kind::Computed,
                                             .type = builder.getPtrTy(),
                                             .capture = access->object->capture,
                                             .polynomial = rest - Polynomial(constant)});
  if (ofThread)
    address = builder.CreatePtrAdd(address, threads.opaque(ofThread));
  if (ofIteration)
    address = builder.CreatePtrAdd(address, ofIteration);
  return offsetBy(builder, address, constant);
}

} // namespace gangway
