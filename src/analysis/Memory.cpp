#include "analysis/Memory.h"

#include "markers/Annotations.h"
#include "nest/Operations.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TypeBasedAliasAnalysis.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace gangway {
namespace {

Object describe(const Region &region, Value *root) {
  Object object;
  object.root = root;
  const Input *input = root ? region.inputOf(root) : nullptr;
  if (input && input->kind == Input::Kind::Data) {
    object.kind = Object::Kind::Captured;
    object.capture = input->capture;
    object.name = input->capture->variable.name;
  } else if (isa_and_nonnull<AllocaInst>(root)) {
    object.kind = Object::Kind::Private;
    object.name = variableName(*root);
    object.perThread = hasTag(root, tags::reducedArray);
  } else if (auto *global = dyn_cast_or_null<GlobalVariable>(root)) {
    object.kind = Object::Kind::Global;
    object.name = sourceNameOf(*global);
  } else if (auto *load = dyn_cast_or_null<LoadInst>(root)) {
    object.name = describe(region, getUnderlyingObject(load->getPointerOperand())).name + "->";
  } else {
    object.name = root ? "a pointer" : "a call";
  }
  return object;
}

const GlobalVariable *globalOf(const Object &object) {
  if (object.capture && !object.capture->isHandle())
    return dyn_cast<GlobalVariable>(objectOf(object.capture->address));
  return object.kind == Object::Kind::Global ? cast<GlobalVariable>(object.root) : nullptr;
}

/// For two different objects, by the rules of the language alone.
bool mayOverlap(const Object &first, const Object &second) {
  // The cases below take the object of which less is known second.
  const auto rankOf = [](const Object &object) {
    using enum Object::Kind;
    static constexpr std::array order{Captured, Private, Global, Indirect};
    return find(order, object.kind);
  };
  if (rankOf(first) > rankOf(second))
    return mayOverlap(second, first);
  const bool indirect = second.kind == Object::Kind::Indirect;
  for (const Object *each : {&first, &second}) {
    if (each->kind == Object::Kind::Private)
      return indirect && each->escapes;
    if (globalOf(*each) && globalOf(*each)->isConstant())
      return false;
  }
  if (second.kind == Object::Kind::Global && globalOf(first))
    return globalOf(first) == globalOf(second);
  if (!first.capture)
    return true;
  const Variable &variable = first.capture->variable;
  if (indirect)
    return !variable.neverCaptured || first.escapes ||
           (!second.root && isa<GlobalValue>(objectOf(first.capture->address)));
  const Variable *other = second.capture ? &second.capture->variable : nullptr;
  const auto isAlone = [](const Variable &each) { return each.noAlias && each.neverCaptured; };
  if (other && (first.capture->isConfined || second.capture->isConfined))
    return false;
  const bool bothDistinct = variable.noAlias && (!other || other->noAlias);
  const bool eitherAlone = isAlone(variable) || (other && isAlone(*other));
  return !bothDistinct && !eitherAlone;
}

bool typesMayAlias(const Instruction &first, const Instruction &second) {
  if (!isa<LoadInst, StoreInst>(first) || !isa<LoadInst, StoreInst>(second))
    return true;
  // Types decide only between different kinds of value. Flang's tags say more, but that does not
  // survive inlining.
  const Type *one = getLoadStoreType(&first);
  const Type *other = getLoadStoreType(&second);
  if (one == other)
    return true;
  static const TargetLibraryInfoImpl known(first.getModule()->getTargetTriple());
  const TargetLibraryInfo library(known);
  AAResults results(library);
  SimpleAAQueryInfo query(results);
  return TypeBasedAAResult(false).alias(MemoryLocation::get(&first), MemoryLocation::get(&second),
                                        query, nullptr) != AliasResult::NoAlias;
}

/// Whether one access is to a real, and the other reads an integer or a descriptor from a variable
/// that is no real. In Fortran, no pointer to the one can lead to the other. Flang's tags do not
/// tell them apart.
bool isRealBesideInteger(const Access &real, const Access &integer) {
  const Capture *holder = integer.object->capture;
  return isa<LoadInst, StoreInst>(real.at) && getLoadStoreType(real.at)->isFloatingPointTy() &&
         isa<LoadInst>(integer.at) && integer.at->getType()->isIntOrPtrTy() && holder &&
         !is_contained({ElementType::Category::Real, ElementType::Category::Complex},
                       holder->variable.element.category);
}

const CountedLoop *commonLoop(const CountedLoop *first, const CountedLoop *second) {
  while (first && !first->encloses(second))
    first = first->parent;
  return first;
}

/// Whether an address that is made a number is only compared or subtracted.
bool staysNumber(const Instruction &number) {
  return all_of(number.users(), [](const User *user) {
    const auto *instruction = cast<Instruction>(user);
    return isa<ICmpInst>(instruction) ||
           (instruction->getOpcode() == Instruction::Sub &&
            all_of(instruction->operands(), IsaPred<PtrToIntInst>)) ||
           (isa<BinaryOperator, SelectInst>(instruction) && staysNumber(*instruction));
  });
}

} // namespace

Memory::Memory(const Nest &nest, Polynomials &polynomials, bool safePointers)
    : nest(nest), polynomials(polynomials), safePointers(safePointers) {
  for (const Item &item : nest.body)
    for (Instruction *instruction : item.instructions())
      addInstruction(*instruction);
  std::set<std::pair<const CountedLoop *, decltype(conflictKeyOf(Access()))>> seen;
  for (const Access &access : accesses)
    if (access.writes && seen.emplace(access.loop, conflictKeyOf(access)).second)
      writers.push_back(&access);
  const Object *calls = byRoot.lookup(nullptr);
  for (Object &object : objects) {
    if (object.kind == Object::Kind::Private)
      findScope(object);
    if (callsMayReach(object)) {
      object.read |= calls->read;
      object.written |= calls->written;
    }
  }
}

bool Memory::isGlobalMemory(const Object &object) const {
  // An Indirect address may be that of the thread's own stack.
  return object.kind == Object::Kind::Indirect
             ? none_of(objects, [](const Object &each) { return each.escapes; })
             : object.kind != Object::Kind::Private;
}

bool Memory::callsMayReach(const Object &object) const {
  return byRoot.contains(nullptr) && object.capture &&
         isa<GlobalValue>(gangway::objectOf(object.capture->address));
}

Object &Memory::objectAt(Value *root) {
  Object *&object = byRoot[root];
  if (!object)
    object = &objects.emplace_back(describe(nest.region, root));
  return *object;
}

void Memory::add(Instruction &at, Value *pointer, Access access) {
  access.at = &at;
  access.loop = nest.loopOf(at.getParent());
  if (isOperation(&at, Operation::ArrayReduction) && access.loop)
    access.loop = access.loop->parent;
  SmallVector<const Value *> roots{nullptr};
  if (pointer) {
    const Polynomials::Address address = polynomials.addressOf(pointer);
    roots.clear();
    getUnderlyingObjects(address.root, roots, nullptr, 0);
    if (access.bytes && roots.size() == 1 && roots[0] == address.root)
      access.offset = address.offset;
  }
  for (const Value *root : roots) {
    if (isa_and_nonnull<ConstantPointerNull, UndefValue, Function>(root))
      continue;
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): LLVM's query returns constants.
    Object &object = objectAt(const_cast<Value *>(root));
    object.read |= access.reads;
    object.written |= access.writes;
    object.escapes |= !at.mayReadOrWriteMemory() ||
                      (isa<StoreInst>(at) && at.getOperand(0) == pointer && !access.bytes);
    access.object = &object;
    byInstruction[&at].push_back(accesses.size());
    accesses.push_back(access);
  }
}

void Memory::addCall(CallBase &call) {
  const auto sized = [](const Value *bytes, bool reads, bool writes) {
    const auto *constant = dyn_cast<ConstantInt>(bytes);
    return Access{
        .bytes = constant ? constant->getZExtValue() : 0, .reads = reads, .writes = writes};
  };
  if (auto *fill = dyn_cast<MemIntrinsic>(&call)) {
    add(call, fill->getRawDest(), sized(fill->getLength(), false, true));
    if (auto *copy = dyn_cast<MemTransferInst>(&call))
      add(call, copy->getRawSource(), sized(fill->getLength(), true, false));
    return;
  }
  if (isOperation(&call, Operation::ArrayReduction)) {
    objectAt(call.getArgOperand(1));
    add(call, call.getArgOperand(2), sized(call.getArgOperand(3), true, true));
    return;
  }
  if (call.isLifetimeStartOrEnd() || call.doesNotAccessMemory() ||
      call.onlyAccessesInaccessibleMemory() || isStackMark(call))
    return;
  const bool writes = !call.onlyReadsMemory();
  for (const Use &argument : call.args())
    if (argument->getType()->isPointerTy()) {
      const auto *global = dyn_cast<GlobalVariable>(getUnderlyingObject(argument));
      if (!global || !global->isConstant())
        add(call, argument,
            {.reads = true, .writes = writes && !call.onlyReadsMemory(argument.getOperandNo())});
    }
  if (!call.onlyAccessesArgMemory())
    add(call, nullptr, {.reads = true, .writes = writes});
}

void Memory::addInstruction(Instruction &instruction) {
  if (auto *call = dyn_cast<CallBase>(&instruction)) {
    addCall(*call);
    return;
  }
  if (const std::optional<MemoryLocation> place = MemoryLocation::getOrNone(&instruction)) {
    const unsigned pointer = isa<StoreInst>(instruction) ? 1 : 0;
    add(instruction, instruction.getOperand(pointer),
        {.bytes = place->Size.hasValue() ? place->Size.getValue().getFixedValue() : 0,
         .reads = !isa<StoreInst>(instruction),
         .writes = !isa<LoadInst>(instruction),
         .atomic = instruction.isAtomic()});
  }
  // Whoever gets hold of an address may do anything with it.
  Value *exposed = nullptr;
  if (isa<StoreInst>(instruction) || (isa<PtrToIntInst>(instruction) && !staysNumber(instruction)))
    exposed = instruction.getOperand(0);
  else if (isa<InsertValueInst>(instruction))
    exposed = instruction.getOperand(1);
  if (exposed && exposed->getType()->isPointerTy()) {
    const auto *global = dyn_cast<GlobalVariable>(getUnderlyingObject(exposed));
    if (!global || !global->isConstant())
      add(instruction, exposed, {.reads = true, .writes = true});
  }
}

void Memory::findScope(Object &object) const {
  auto *variable = cast<AllocaInst>(object.root);
  std::optional<const CountedLoop *> scope;
  const auto include = [&](const CountedLoop *loop) {
    scope = scope ? commonLoop(*scope, loop) : loop;
  };
  for (const User *user : variable->users())
    if (const auto *mark = dyn_cast<LifetimeIntrinsic>(user);
        mark && mark->getIntrinsicID() == Intrinsic::lifetime_start)
      include(nest.loopOf(mark->getParent()));
  if (!scope && nest.loopOf(variable->getParent()))
    scope = nest.loopOf(variable->getParent());
  if (scope) {
    object.scope = *scope;
    return;
  }

  // Nothing says where the variable lives. It is private to a loop that holds all its uses if that
  // is declared independent, and its iterations would otherwise meet in it.
  for (const Access &access : accesses)
    if (access.object == &object)
      include(access.loop);
  const CountedLoop *loop = scope.value_or(nullptr);
  // A gang's variable goes with the outermost directive, which may share out several loops.
  while (loop && hasTag(variable, tags::gangPrivate) &&
         loop->cycle->getLoopDepth() > loop->place + 1)
    loop = loop->parent;
  // With a known schedule, a gang may keep it from one of its iterations to the next.
  if (loop && hasTag(variable, tags::gangPrivate) && loop->chunk && !nest.region.numGangs.empty() &&
      !loop->directive->clauses.worker && !loop->directive->clauses.vector)
    return;
  const auto iterationsMeet = [&](const CountedLoop &each) {
    return any_of(accesses, [&](const Access &access) {
      return access.object == &object && access.writes &&
             (!access.offset || access.offset->coefficient(each.counter).isZero());
    });
  };
  while (loop && (!nest.isDeclaredIndependent(*loop) || (loop->parent && !iterationsMeet(*loop))))
    loop = loop->parent;
  object.scope = loop;
}

bool Memory::mayAlias(const Object &first, const Object &second, Assume assume) const {
  if (&first == &second)
    return true;
  if (assume == Assume::Disjoint && first.capture && second.capture)
    return false;
  if (safePointers && first.root && second.root && !first.escapes && !second.escapes)
    return false;
  return mayOverlap(first, second);
}

bool Memory::conflict(const Access &first, const Access &second, Assume assume) const {
  if ((!first.writes && !second.writes) || first.object->perThread || second.object->perThread ||
      !mayAlias(*first.object, *second.object, assume))
    return false;
  const bool indirect =
      first.object->kind == Object::Kind::Indirect || second.object->kind == Object::Kind::Indirect;
  if (!indirect || !first.bytes || !second.bytes)
    return true;
  const bool isFortran = nest.region.construct.language == Language::Fortran;
  return typesMayAlias(*first.at, *second.at) &&
         !(isFortran && (isRealBesideInteger(first, second) || isRealBesideInteger(second, first)));
}

std::vector<const Access *> Memory::of(const Instruction *instruction) const {
  std::vector<const Access *> found;
  for (const unsigned index : byInstruction.lookup(instruction))
    found.push_back(&accesses[index]);
  return found;
}

std::vector<const Access *> Memory::in(const CountedLoop &loop) const {
  std::vector<const Access *> found;
  for (const Access &access : accesses)
    if (loop.encloses(access.loop))
      found.push_back(&access);
  return found;
}

bool Memory::isUnchanged(const Instruction &reader, const CountedLoop *scope, Assume assume) const {
  return all_of(of(&reader), [&](const Access *read) {
    return !read->object->perThread && none_of(writers, [&](const Access *other) {
      return (!scope || scope->encloses(other->loop)) && conflict(*read, *other, assume);
    });
  });
}

bool Memory::isInvariant(const Value *value, const CountedLoop &loop, Assume assume) const {
  SetVector<const Value *> needed;
  needed.insert(value);
  for (size_t next = 0; next < needed.size(); ++next) {
    if (!loop.defines(needed[next]))
      continue;
    const auto &instruction = *cast<Instruction>(needed[next]);
    if (isa<PHINode, AllocaInst>(instruction) || instruction.mayHaveSideEffects() ||
        !isUnchanged(instruction, &loop, assume))
      return false;
    needed.insert_range(instruction.operand_values());
  }
  return true;
}

std::vector<std::pair<const Object *, const Object *>> Memory::assumedDisjoint() const {
  std::vector<std::pair<const Object *, const Object *>> pairs;
  for (const auto [index, first] : enumerate(objects))
    for (const Object &second : drop_begin(objects, index + 1))
      if (first.capture && second.capture && (first.written || second.written) &&
          mayAlias(first, second, Assume::Nothing))
        pairs.emplace_back(&first, &second);
  return pairs;
}

const Object *Memory::objectOf(const Capture &capture) const {
  const auto found = find_if(objects, [&](const Object &each) { return each.capture == &capture; });
  return found == objects.end() ? nullptr : &*found;
}

bool mayNameGlobals(const Instruction &instruction) {
  const auto *call = dyn_cast<CallBase>(&instruction);
  if (!call || isa<IntrinsicInst>(call) || call->onlyAccessesInaccessibleMemOrArgMem())
    return false;
  const StringRef name = call->getCalledOperand()->getName();
  return !name.starts_with("_Fortran") &&
         !is_contained({"printf", "malloc", "free", "abort", "__assert_fail"}, name);
}

bool isPlainlyUnchanged(const Region &region, LoadInst &load, const Loop &loop) {
  const auto objectBehind = [&](Value *pointer) {
    Object object = describe(region, getUnderlyingObject(pointer, 0));
    object.escapes = true;
    return object;
  };
  const Object source = objectBehind(load.getPointerOperand());
  for (BasicBlock *block : loop.blocks())
    for (Instruction &writer : *block) {
      if (!hasEffect(writer) || !writer.mayWriteToMemory())
        continue;
      if (!isa<StoreInst, AtomicRMWInst, MemIntrinsic>(writer))
        return false;
      const Object target = objectBehind(writer.getOperand(isa<StoreInst>(writer) ? 1 : 0));
      if (target.root == source.root || (mayOverlap(source, target) && typesMayAlias(load, writer)))
        return false;
    }
  return true;
}

} // namespace gangway
