#include "region/Join.h"

#include "nest/Operations.h"
#include "nest/Simplify.h"
#include "region/ScalarAliases.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace gangway {
namespace {

/// Those that its body reads.
auto usedCapturesOf(const Region &region) {
  SmallPtrSet<const Capture *, 16> read;
  for (const CallInst *call : operationsIn(*region.function, Operation::Input))
    read.insert(region.inputOf(call)->capture);
  return make_filter_range(region.captures,
                           [read](const Capture &each) { return read.contains(&each); });
}

/// Whether the variable stands by itself, and is known by its address alone.
bool isPlain(const Capture &capture, Language language) {
  const Variable &variable = capture.variable;
  // What `associate` or `equivalence` overlays is marked only in constructs that use both names.
  const bool mayBeSecondName = language == Language::Fortran && !variable.noAlias;
  return !capture.parent && !capture.isEmbedded && !capture.isNamedByRoutine &&
         !capture.mayBeOverwritten && !variable.optional && !mayBeSecondName &&
         (capture.inRegisters || capture.sharing != Capture::Sharing::FirstPrivate);
}

bool areAlike(const Capture &first, const Capture &second) {
  return sameAddress(first.address, second.address) && first.sharing == second.sharing &&
         first.inRegisters == second.inRegisters && first.isOnDevice == second.isOnDevice &&
         first.variable.kind == second.variable.kind &&
         first.variable.noAlias == second.variable.noAlias;
}

/// Two captures of one array would be taken to be apart.
bool areAlikeOrApart(const Capture &first, const Capture &second) {
  return areAlike(first, second) || (first.inRegisters && second.inRegisters) ||
         (first.variable.name != second.variable.name &&
          !sameAddress(first.address, second.address));
}

/// Whether the host's `instruction` neither sees nor changes what the construct at `marker` uses.
bool isUnrelated(Instruction &instruction, const CallInst &marker, const DominatorTree &order) {
  const auto isNewTemporary = [&](Value *address) {
    const auto *temporary = dyn_cast<AllocaInst>(objectOf(address));
    return temporary && !temporary->hasName() && none_of(temporary->users(), [&](const User *user) {
             return user == &marker || order.dominates(user, &marker);
           });
  };
  if (instruction.isVolatile() || instruction.isAtomic())
    return false;
  // The constructs store only reals, which no subscript or bound can be, except byte by byte.
  if (isa<LoadInst>(instruction))
    return instruction.getType()->isIntOrPtrTy() && !instruction.getType()->isIntegerTy(8);
  if (auto *store = dyn_cast<StoreInst>(&instruction))
    return isNewTemporary(store->getPointerOperand());
  if (auto *copy = dyn_cast<MemCpyInst>(&instruction))
    return isNewTemporary(copy->getRawDest());
  return !instruction.mayReadOrWriteMemory() && !instruction.mayHaveSideEffects();
}

/// Whether the host always goes from `last` to `next`, and on the way only prepares for that.
bool leadsStraightTo(const Region &last, const Region &next) {
  if (last.marker.ends.size() != 1)
    return false;
  const DominatorTree order(last.construct.host());
  for (Instruction *at = last.marker.ends.front()->getNextNode(); at != next.marker.call;
       at = nextAfter(*at))
    if (!at || (!at->isTerminator() && !isUnrelated(*at, *last.marker.call, order)))
      return false;
  return true;
}

/// Whether an enclosing section with this offset starts at its base. The offset also has a term for
/// going backwards from there, and is 0 if the pointer has moved.
bool isZero(Value *offset) {
  using namespace PatternMatch;
  Value *left = nullptr, *right = nullptr;
  if (match(offset, m_Add(m_Value(left), m_Value(right))))
    return isZero(left) && isZero(right);
  return match(offset, m_Zero()) || match(offset, m_SMin(m_Value(), m_Zero())) ||
         (match(offset, m_Select(m_Value(), m_Value(left), m_Zero())) && isZero(left));
}

/// Flang reads a descriptor through a new copy each time. This gives the original for such a copy.
const Value *originalOf(const Value *value) {
  if (!isa<AllocaInst>(value) || value->hasName())
    return value;
  const MemCpyInst *copy = nullptr;
  for (const User *user : value->users()) {
    if (isa<GetElementPtrInst>(user))
      continue;
    if (copy || !isa<MemCpyInst>(user))
      return value;
    copy = cast<MemCpyInst>(user);
  }
  return copy && copy->getRawDest() == value ? copy->getRawSource() : value;
}

/// Whether the host computes both in the same way. It changes nothing between the constructs.
bool areSame(const Value *first, const Value *second) {
  const auto *one = dyn_cast<Instruction>(first);
  const auto *other = dyn_cast<Instruction>(second);
  return originalOf(first) == originalOf(second) ||
         (one && other && !isa<PHINode, AllocaInst>(one) &&
          (isa<LoadInst>(one) || !one->mayReadOrWriteMemory()) && one->isSameOperationAs(other) &&
          llvm::equal(one->operand_values(), other->operand_values(), areSame));
}

/// Whether what is looked up includes the element at the variable's own address.
bool startsAtBase(const DataDecision &data) {
  const Capture &capture = *data.capture;
  if (capture.clause)
    return !capture.clause->hasBounds ||
           all_of(data.record.ranges, [](const DataRecord::Range &each) {
             return PatternMatch::match(each.offset, PatternMatch::m_Zero());
           });
  if (capture.enclosing)
    return !capture.enclosing->hasBounds ||
           (capture.sectionOffset && isZero(capture.sectionOffset));
  const auto atStart = [](const Polynomial::Atom &atom) {
    return Nest::isCounter(atom.value) ? Polynomial() : Polynomial(atom);
  };
  return data.extent != DataDecision::Extent::Footprint ||
         (data.footprint.exact && any_of(data.footprint.reaches, [&](const Reach &each) {
            return each.offset.map(atStart).isZero();
          }));
}

bool findSamePiece(const DataDecision &first, const DataDecision &second) {
  const Capture &one = *first.capture;
  const Capture &other = *second.capture;
  if (one.isOnDevice || (startsAtBase(first) && startsAtBase(second)))
    return true;
  if (!one.clause || !other.clause)
    return !one.clause && !other.clause && one.enclosing;
  return llvm::equal(first.record.ranges, second.record.ranges,
                     [](const DataRecord::Range &a, const DataRecord::Range &b) {
                       return areSame(a.offset, b.offset);
                     });
}

/// Gives `joined` the captures of `part` that it lacks, and returns what each has become.
DenseMap<const Capture *, const Capture *> addCaptures(Region &joined, const Region &part) {
  DenseMap<const Capture *, const Capture *> made;
  for (const Capture &capture : usedCapturesOf(part)) {
    const auto same =
        find_if(joined.captures, [&](const Capture &each) { return areAlike(each, capture); });
    Capture &own = same == joined.captures.end() ? joined.captures.emplace_back(capture) : *same;
    own.clause = own.clause ? own.clause : capture.clause;
    own.isConfined &= capture.isConfined;
    made[&capture] = &own;
  }
  return made;
}

/// Adds a copy of the body of `part` to the end of that of `joined`.
void addBody(Region &joined, const Region &part) {
  const DenseMap<const Capture *, const Capture *> captures = addCaptures(joined, part);
  ValueToValueMapTy copies;
  Function *body = copyRegionFunction(*part.function, copies);
  for (CallInst *call : operationsIn(*body, Operation::Input)) {
    Input input = *part.inputOf(call);
    input.capture = captures.lookup(input.capture);
    const auto known = find(joined.inputs, input);
    const auto number = static_cast<std::uint64_t>(known - joined.inputs.begin());
    if (known == joined.inputs.end())
      joined.inputs.push_back(input);
    call->setArgOperand(0, ConstantInt::get(call->getArgOperand(0)->getType(), number));
  }
  if (!joined.function) {
    joined.function = body;
    return;
  }
  for (BasicBlock &block : *joined.function)
    if (isa<ReturnInst>(block.getTerminator()))
      ReplaceInstWithInst(block.getTerminator(), BranchInst::Create(&body->getEntryBlock()));
  joined.function->splice(joined.function->end(), body);
  body->eraseFromParent();
}

} // namespace

Instruction *nextAfter(Instruction &at) {
  if (!at.isTerminator())
    return at.getNextNode();
  BasicBlock *block = at.getParent()->getSingleSuccessor();
  return block && block->getSinglePredecessor() ? &block->front() : nullptr;
}

bool canBeJoined(const Facts &facts, ArrayRef<DataDecision> data) {
  const Region &region = facts.nest.region;
  const Construct &construct = region.construct;
  const auto isThere = [](const DataDecision &each) {
    const Capture *capture = each.capture;
    return is_contained({GW_PRESENT, GW_DEVICEPTR}, each.record.action) ||
           (capture && !capture->clause &&
            (each.record.action == GW_LOOKUP ||
             (capture->enclosingIsCertain && capture->enclosing->guaranteesPresence())));
  };
  const auto isOfElement = [](const Access &access) {
    return access.isPlain() && access.object->capture &&
           (!access.writes || getLoadStoreType(access.at)->isFloatingPointTy());
  };
  // A constant number of gangs fixes the launch, which the joined region would choose for itself.
  return none_of(region.numGangs, IsaPred<Constant>) && !construct.condition && !construct.self &&
         !construct.waits && (!construct.async || isa<Constant>(construct.async)) &&
         facts.doubts.empty() && !facts.gangsRace && all_of(data, isThere) &&
         all_of(usedCapturesOf(region),
                [&](const Capture &each) { return isPlain(each, construct.language); }) &&
         all_of(facts.memory.accesses, isOfElement) &&
         all_of(instructions(*region.function), [&](const Instruction &each) {
           const Input *input = region.inputOf(&each);
           using enum Input::Kind;
           return input ? is_contained({Host, Word, Scalar, Data}, input->kind)
                        : isa<StoreInst>(each) ||
                              (!hasEffect(each) && !isOperation(&each, Operation::Result));
         });
}

bool canFollow(ArrayRef<const Facts *> earlier, const Facts &next) {
  const Region &region = next.nest.region;
  const Region &last = earlier.back()->nest.region;
  bool areRelated = false;
  for (const Facts *facts : earlier)
    for (const Capture &capture : usedCapturesOf(region)) {
      for (const Capture &other : usedCapturesOf(facts->nest.region)) {
        if (!areAlikeOrApart(other, capture))
          return false;
        areRelated |= next.memory.objectOf(capture) && areAlike(other, capture);
      }
      // The host reads all scalars before the first kernel, which may store through a pointer.
      if (capture.inRegisters && capture.variable.kind == Variable::Kind::Scalar &&
          capture.mayBePointedTo && !(capture.variable.noAlias && capture.variable.neverCaptured) &&
          any_of(facts->memory.accesses, [&](const Access &access) {
            return access.writes && mayConflict(capture, access);
          }))
        return false;
    }
  return areRelated && region.construct.event == last.construct.event &&
         region.construct.async == last.construct.async &&
         region.rules.defaultData == last.rules.defaultData && leadsStraightTo(last, region);
}

bool findSamePieces(ArrayRef<DataDecision> first, ArrayRef<DataDecision> second) {
  for (const DataDecision &one : first)
    for (const DataDecision &other : second)
      if (one.capture && other.capture && areAlike(*one.capture, *other.capture) &&
          !findSamePiece(one, other))
        return false;
  return true;
}

std::unique_ptr<Region> joinRegions(ArrayRef<const Facts *> parts) {
  const Region &first = parts.front()->nest.region;
  auto joined = std::make_unique<Region>(
      Region{{}, first.marker, first.tables, first.machine, first.construct, first.rules});
  joined->construct.position = parts.back()->nest.region.construct.position;
  joined->isChecked = first.isChecked;
  Rules &rules = joined->rules;
  rules.isGangRedundant = rules.isOneLoop = false;
  rules.nestsAreKernels = true;
  // Each part has been held to `default(none)`.
  if (rules.defaultData == Directive::Default::None)
    rules.defaultData = Directive::Default::Implicit;
  for (const Facts *part : parts) {
    if (part != parts.front())
      joined->joined.push_back(&part->nest.region.marker);
    addBody(*joined, part->nest.region);
  }
  tidyStraightCode(*joined->function);
  return joined;
}

} // namespace gangway
