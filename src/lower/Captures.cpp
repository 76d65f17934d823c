#include "lower/Captures.h"

#include "analysis/Memory.h"
#include "analysis/Reductions.h"
#include "lower/Construct.h"
#include "lower/Members.h"
#include "lower/PointerResults.h"
#include "lower/Privatize.h"
#include "lower/Results.h"
#include "lower/RoutineGlobals.h"
#include "markers/Annotations.h"
#include "nest/Operations.h"
#include "nest/Raise.h"
#include "nest/Simplify.h"
#include "simt/Control.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace gangway {
namespace {

using Sharing = Capture::Sharing;

/// A firstprivate structure or array of up to this size travels in the kernel's parameters.
constexpr std::uint64_t largestByValue = 128;

/// Whether the item has a bound, and so may be only a part of its variable.
bool isSection(const Clause &clause) {
  return any_of(StringRef(clause.text).drop_until([](char c) { return c == '(' || c == '['; }),
                isAlnum);
}

/// Notes the section that the enclosing construct `data` has put on the device, since other parts
/// of the variable, or the address in a pointer, may lie in other mappings. Its offset and size
/// are 0 if the pointer has changed since.
void noteSection(const Marker &marker, Capture &capture, const Marker &data) {
  const Clause &clause = *capture.enclosing;
  const bool hasSize = capture.isHandle() ? capture.variable.kind == Variable::Kind::Descriptor
                                          : capture.bytes != nullptr;
  if (capture.clause || !capture.enclosingIsCertain || clause.kind >= Clause::Kind::NoCreate ||
      clause.ranges.empty() || capture.variable.optional || (hasSize && !isSection(clause)))
    return;
  IRBuilder<> builder(marker.call);
  Clause direct = clause;
  if (auto table = find_if(direct.ranges, [](const Range &range) { return range.indirect; });
      table != direct.ranges.end())
    direct.ranges.erase(table + 1, direct.ranges.end());
  Value *base = capture.address;
  if (capture.isHandle())
    base = builder.CreateLoad(builder.getPtrTy(), base);
  const auto [offset, bytes] = spanOf(builder, data, direct);
  Value *holds = builder.CreateAnd(builder.CreateICmpEQ(base, data[clause.base]),
                                   builder.CreateIsNotNull(bytes));
  capture.sectionOffset = builder.CreateSelect(holds, offset, builder.getInt64(0));
  if (hasSize)
    capture.sectionBytes = builder.CreateSelect(holds, bytes, builder.getInt64(0));
}

/// The clause of `marker` that says where the data of `capture` is, or null.
const Clause *clauseFor(const Marker &marker, const Capture &capture) {
  for (const Clause &clause : marker.directive.clauses) {
    const Variable *variable = marker.variableOf(clause);
    if (!variable || clause.member || !sameAddress(marker[variable->address], capture.address))
      continue;
    const bool namesPointer = variable->kind == Variable::Kind::Pointer && clause.ranges.empty() &&
                              marker.directive.language == Directive::Language::C;
    const bool namesTarget = clause.kind == Clause::Kind::DevicePtr ||
                             clause.kind == Clause::Kind::Present || !namesPointer;
    if (namesTarget &&
        (clause.kind <= Clause::Kind::NoCreate || clause.kind == Clause::Kind::DevicePtr ||
         clause.kind == Clause::Kind::FirstPrivate))
      return &clause;
  }
  return nullptr;
}

/// The clause of `marker` that names the C pointer `capture` itself, and not its data; or null.
const Clause *clauseForPointer(const Marker &marker, const Capture &capture) {
  const auto found = find_if(marker.directive.clauses, [&](const Clause &clause) {
    const Variable *variable = marker.variableOf(clause);
    return variable && !clause.member && clause.ranges.empty() &&
           (clause.kind <= Clause::Kind::Create || clause.kind == Clause::Kind::FirstPrivate) &&
           sameAddress(marker[variable->address], capture.address);
  });
  return found == marker.directive.clauses.end() ? nullptr : &*found;
}

/// A C pointer is a scalar, and has the rules of one.
Sharing sharingOfPointer(const Marker &marker, const Surroundings &surroundings,
                         const Capture &capture, bool isDeclared) {
  const bool isEnclosed = any_of(surroundings.dataRegions, [&](const Marker *data) {
    return clauseForPointer(*data, capture) != nullptr;
  });
  if (const Clause *own = clauseForPointer(marker, capture)) {
    const bool comesBack = own->kind == Clause::Kind::Copy || own->kind == Clause::Kind::CopyOut ||
                           (isEnclosed && own->kind != Clause::Kind::FirstPrivate);
    return comesBack ? Sharing::Shared : Sharing::FirstPrivate;
  }
  return isEnclosed || isDeclared || marker.directive.kind == Directive::Kind::Kernels
             ? Sharing::Shared
             : Sharing::Implicit;
}

/// The pointer or descriptor at `place`, or that of which Flang has put a copy there.
const Value *originalAt(const Value *place) {
  SmallPtrSet<const Value *, 4> seen;
  while (seen.insert(place).second) {
    if (const auto *first = dyn_cast<GetElementPtrInst>(place); first && first->hasAllZeroIndices())
      place = first->getPointerOperand();
    else if (isa<AllocaInst>(place) && !place->hasName())
      for (const Use &use : place->uses())
        if (const auto *copy = dyn_cast<MemCpyInst>(use.getUser());
            copy && &use == &copy->getRawDestUse())
          place = copy->getRawSource();
  }
  return place;
}

/// Whether a data clause of `marker` names a member that lies within the data of `capture`.
bool mapsPartOf(const Marker &marker, const Capture &capture) {
  return any_of(marker.directive.clauses, [&](const Clause &clause) {
    const Variable *whole = marker.variableOf(clause);
    if (!clause.member || clause.slot || clause.kind > Clause::Kind::NoCreate || !whole)
      return false;
    const Value *object = objectOf(marker[clause.base]);
    if (!capture.isHandle())
      return sameAddress(marker[whole->address], capture.address) &&
             sameAddress(object, objectOf(capture.address));
    const auto *pointer = dyn_cast<LoadInst>(object);
    return pointer &&
           sameAddress(originalAt(pointer->getPointerOperand()), originalAt(capture.address));
  });
}

/// A variable that is equivalenced to one member of a common block may run on over the next, and
/// a routine may name any member.
void noteOverlays(Region &region) {
  SmallPtrSet<const Value *, 4> overlaid;
  for (const Capture &capture : region.captures)
    if (capture.isEmbedded ||
        (!capture.isHandle() && !capture.variable.noAlias && capture.variable.neverCaptured))
      overlaid.insert(objectOf(capture.address));
  for (Capture &capture : region.captures)
    if (const Value *object = objectOf(capture.address);
        isa<GlobalVariable>(object) && overlaid.contains(object))
      capture.variable.noAlias = false;
}

/// How the code uses an address, and those computed from it.
struct AddressUses {
  bool written = false, atomic = false, passed = false, reducedInMemory = false;
  bool plain = false;    ///< Loaded from or stored to.
  bool compared = false; ///< With another address.
  bool escapes = false;  ///< Anything else.

  explicit AddressUses(const Value *address) {
    SetVector<const Value *> derived;
    derived.insert(address);
    for (size_t next = 0; next < derived.size(); ++next)
      for (const Use &use : derived[next]->uses()) {
        const auto *user = cast<Instruction>(use.getUser());
        const bool isTarget = use.getOperandNo() == (isa<StoreInst>(user) ? 1 : 0);
        if (isa<GetElementPtrInst, PHINode, SelectInst>(user)) {
          derived.insert(user);
        } else if (user->isAtomic() || user->isVolatile()) {
          atomic = true;
        } else if (isa<MemIntrinsic>(user) || (isa<LoadInst, StoreInst>(user) && isTarget)) {
          plain = true;
          written |= isTarget && !isa<LoadInst>(user);
        } else if (isOperation(user, Operation::ArrayReduction)) {
          reducedInMemory = true;
        } else if (isa<ICmpInst>(user)) {
          compared |= none_of(user->operands(), IsaPred<ConstantPointerNull>);
        } else if (!user->isLifetimeStartOrEnd()) {
          (isa<CallInst>(user) && derived[next] == address ? passed : escapes) = true;
        }
      }
  }
  [[nodiscard]] bool mayWrite() const {
    return written || atomic || passed || reducedInMemory || escapes;
  }
};

SmallVector<std::pair<std::uint64_t, Type *>, 2> partsOf(Type *type, const DataLayout &layout) {
  if (!type->isStructTy())
    return {{0, type}};
  SmallVector<std::pair<std::uint64_t, Type *>, 2> parts;
  for (const auto [index, part] : enumerate(type->subtypes()))
    parts.emplace_back(layout.getStructLayout(cast<StructType>(type))->getElementOffset(index),
                       part);
  return parts;
}

class Binder {
public:
  explicit Binder(Region &region)
      : region(region), function(*region.function), builder(function.getContext()),
        fortran(region.directive().language == Directive::Language::Fortran),
        cycles(DominatorTree(function)) {}

  void bind(CallInst &placeholder, Capture &capture) {
    builder.SetInsertPoint(&placeholder);
    const AddressUses uses(&placeholder);
    capture.isAssigned = uses.written;
    if (capture.sharing == Sharing::Implicit &&
        ((uses.atomic && !uses.written) || (uses.reducedInMemory && !uses.plain)))
      capture.sharing = Sharing::Shared;
    const auto *bytes = dyn_cast_or_null<ConstantInt>(capture.bytes);
    // A callee may keep or share what it is passed, unless Fortran's rules let it have a copy.
    const bool canBeCopied = fortran && !capture.clause && !capture.enclosing &&
                             !isa<Constant>(objectOf(capture.address));
    Value *replacement = nullptr;
    const bool needsMemory = uses.atomic || uses.escapes || uses.compared || uses.reducedInMemory ||
                             (uses.passed && !canBeCopied) || isReachedOtherwise(capture);
    if (capture.isAliased)
      copyInIndependentLoops(capture, placeholder);
    if (bytes && capture.variable.kind == Variable::Kind::Scalar && !capture.isAliased &&
        (capture.sharing != Sharing::Shared || capture.reduction || !needsMemory))
      replacement = copyScalar(capture, placeholder, uses.mayWrite());
    else if (bytes && (capture.isHandle() ||
                       (capture.sharing == Sharing::FirstPrivate && capture.sectionBytes == bytes &&
                        bytes->getZExtValue() <= largestByValue)))
      replacement = copyWords(capture, bytes->getZExtValue());
    else
      replacement = readData(capture);
    if (auto *copy = dyn_cast<AllocaInst>(replacement); copy && handsBack(capture, placeholder))
      addPointerResults(region, capture, *copy);

    if (capture.variable.optional && isa<AllocaInst>(replacement)) {
      Value *given = region.read(builder, {Input::Kind::Exists, builder.getInt8Ty(), &capture});
      Value *orNull = builder.CreateSelect(builder.CreateIsNotNull(given), replacement,
                                           Constant::getNullValue(builder.getPtrTy()));
      placeholder.replaceUsesWithIf(orNull, [](Use &use) {
        return !isa<LoadInst, GetElementPtrInst, MemIntrinsic>(use.getUser()) &&
               (!isa<StoreInst>(use.getUser()) || use.getOperandNo() == 0);
      });
    }
    placeholder.replaceAllUsesWith(replacement);
    placeholder.eraseFromParent();
  }

  /// Gives each call a copy of the scalars that it is passed, so that they can stay in registers.
  void passScalarsByCopy() {
    for (Instruction &instruction : make_early_inc_range(function.getEntryBlock())) {
      auto *variable = dyn_cast<AllocaInst>(&instruction);
      const bool isIndex = variable && hasTag(variable, tags::loopVariable);
      if (!variable || !(fortran || isIndex || hasTag(variable, tags::reducedScalar)))
        continue;
      Type *type = variable->getAllocatedType();
      const AddressUses uses(variable);
      const bool isComplex =
          type->isStructTy() && type->getNumContainedTypes() == 2 &&
          all_of(type->subtypes(), [](Type *t) { return t->isFloatingPointTy(); });
      if (!uses.passed || uses.escapes || uses.atomic || uses.reducedInMemory ||
          variable->isArrayAllocation() || !(type->isSingleValueType() || isComplex))
        continue;
      const SetVector<User *> users(variable->user_begin(), variable->user_end());
      for (User *user : users)
        if (auto *call = dyn_cast<CallInst>(user); call && !isa<IntrinsicInst>(call))
          passByCopy(*variable, *call, !isIndex);
    }
  }

  /// Data that is firstprivate arrives as one copy for all gangs, which is enough unless it
  /// changes.
  void copyChangedSections() {
    for (CallInst *data : operationsIn(function, Operation::Input)) {
      const Input input = *region.inputOf(data);
      if (input.kind != Input::Kind::Data || input.capture->sharing != Sharing::FirstPrivate ||
          !AddressUses(data).mayWrite())
        continue;
      builder.SetInsertPoint(data->getNextNode());
      const auto bring = [&](Value *host) -> Value * {
        return isa<Constant>(host) ? host
                                   : region.read(builder, {.type = host->getType(), .value = host});
      };
      Value *offset = bring(input.capture->sectionOffset);
      Value *bytes = bring(input.capture->sectionBytes);
      AllocaInst *own =
          builder.CreateAlloca(builder.getInt8Ty(), bytes, input.capture->variable.name + ".own");
      own->setAlignment(Align(16));
      addTag(*own, tags::gangPrivate);
      data->replaceAllUsesWith(builder.CreatePtrAdd(own, builder.CreateNeg(offset)));
      builder.CreateMemCpy(own, MaybeAlign(), builder.CreatePtrAdd(data, offset), MaybeAlign(),
                           bytes);
    }
  }

private:
  /// Whether the capture is in a global that other code in the region names, or may name.
  bool isReachedOtherwise(const Capture &capture) const {
    const auto *global = dyn_cast<GlobalVariable>(objectOf(capture.address));
    return global && !capture.isReduced &&
           any_of(instructions(function), [&](const Instruction &each) {
             return mayNameGlobals(each) ||
                    any_of(each.operand_values(), [&](const Value *operand) {
                      return operand->getType()->isPointerTy() && isa<Constant>(operand) &&
                             getUnderlyingObject(operand) == global;
                    });
           });
  }

  /// The outermost loop around `user` whose iterations are declared independent, or null.
  const Loop *independentLoopAround(const User *user) const {
    const Loop *found = nullptr;
    for (const Loop *loop = cycles.getLoopFor(cast<Instruction>(user)->getParent()); loop;
         loop = loop->getParentLoop())
      if (isDeclaredIndependent(region, *loop))
        found = loop;
    return found;
  }

  /// Whether the capture is a pointer that the region may set for the code after it.
  bool handsBack(const Capture &capture, const Value &address) const {
    const Variable &variable = capture.variable;
    if (!capture.isHandle() || capture.sharing != Sharing::Shared ||
        capture.handleSharing == Sharing::FirstPrivate || capture.liveness == Liveness::Dead ||
        (fortran && (variable.noAlias || variable.neverCaptured)))
      return false;
    SmallPtrSet<const Loop *, 2> setters;
    SmallPtrSet<const Loop *, 2> readers;
    for (const Use &use : address.uses()) {
      const auto *user = cast<Instruction>(use.getUser());
      const bool isStore = isa<MemIntrinsic>(user)
                               ? use.getOperandNo() == 0
                               : isa<StoreInst>(user) && use.getOperandNo() == 1;
      if (isStore || mayNameGlobals(*user) ||
          (isa<GetElementPtrInst>(user) && AddressUses(user).written))
        setters.insert(independentLoopAround(user));
      if (!isStore && !isa<GetElementPtrInst>(user))
        readers.insert(independentLoopAround(user));
    }
    // A pointer that independent iterations both set and read is their temporary.
    return any_of(setters, [&](const Loop *loop) {
      return !loop || !readers.contains(loop) || capture.liveness == Liveness::Read;
    });
  }

  /// A scalar that independent iterations set is their temporary or their reduction, and no valid
  /// program reaches it by another name meanwhile. So it leaves memory for such a loop.
  void copyInIndependentLoops(const Capture &capture, CallInst &address) {
    SmallVector<Instruction *> places{&address};
    for (User *user : address.users())
      if (auto *part = dyn_cast<GetElementPtrInst>(user))
        places.push_back(part);
    SetVector<const Loop *> loops;
    for (const Instruction *place : places)
      for (const User *user : place->users())
        if (const Loop *loop = isa<StoreInst>(user) ? independentLoopAround(user) : nullptr)
          loops.insert(loop);
    Type *type = typeOf(capture, address);
    for (const Loop *loop : loops) {
      AllocaInst *copy = allocateOnEntry(builder, type, capture.variable.name + ".copy");
      if (capture.isIndex && !fortran)
        addTag(*copy, tags::loopVariable);
      const Blocks body(from_range, loop->blocks());
      for (Instruction *part : drop_begin(places))
        if (!loop->contains(part)) {
          Instruction *own = builder.Insert(part->clone());
          own->setOperand(0, copy);
          replaceAddress(body, part, own);
        }
      replaceAddress(body, &address, copy);
      const auto transfer = [&](Value *from, Value *to, Instruction *position) {
        IRBuilder<> at(position);
        for (const auto &[offset, part] : partsOf(type, function.getDataLayout()))
          at.CreateStore(at.CreateLoad(part, offsetBy(at, from, offset)), offsetBy(at, to, offset));
      };
      transfer(&address, copy, loop->getLoopPreheader()->getTerminator());
      SmallVector<BasicBlock *> exits;
      loop->getUniqueExitBlocks(exits);
      for (BasicBlock *exit : exits)
        transfer(copy, &address, &*exit->getFirstInsertionPt());
    }
  }

  Type *typeOf(const Capture &scalar, Value &address) const {
    ElementType element = scalar.variable.element;
    element.bytes = cast<ConstantInt>(scalar.bytes)->getZExtValue();
    return scalarType(function.getContext(), element, &address);
  }

  Value *readData(const Capture &capture) {
    return region.read(builder, {Input::Kind::Data, builder.getPtrTy(), &capture});
  }

  Value *copyWords(const Capture &capture, std::uint64_t bytes) {
    AllocaInst *copy = allocateBytes(builder, bytes, capture.variable.name + ".copy");
    addTag(*copy, tags::gangPrivate);
    for (std::uint64_t offset = 0; offset < bytes;) {
      const std::uint64_t size = std::min<std::uint64_t>(8, bit_floor(bytes - offset));
      Value *word = offset == 0 && capture.isHandle()
                        ? readData(capture)
                        : region.read(builder, {Input::Kind::Word, builder.getIntNTy(8 * size),
                                                &capture, offset});
      builder.CreateStore(word, offsetBy(builder, copy, offset));
      offset += size;
    }
    return copy;
  }

  Value *copyScalar(Capture &capture, Value &placeholder, bool mayChange) {
    capture.inRegisters = true;
    Type *type = typeOf(capture, placeholder);
    AllocaInst *copy = allocateOnEntry(builder, type, capture.variable.name + ".copy");
    if (capture.isIndex && !fortran)
      addTag(*copy, tags::loopVariable);
    if (capture.reduction)
      addTag(*copy, tags::reducedScalar);
    const bool onDevice =
        capture.sharing == Sharing::Shared && (capture.mayBePresent || capture.isOnDevice());
    for (const auto &[offset, part] : partsOf(type, function.getDataLayout())) {
      CallInst *first = region.read(
          builder, {onDevice ? Input::Kind::Scalar : Input::Kind::Word, part, &capture, offset});
      builder.CreateStore(first, offsetBy(builder, copy, offset));
      if (capture.sharing == Sharing::FirstPrivate || !mayChange)
        continue;
      for (BasicBlock &block : function)
        if (isa<ReturnInst>(block.getTerminator())) {
          IRBuilder<> atEnd(block.getTerminator());
          createOperation(atEnd, Operation::Result, numberOf(*first), atEnd.getVoidTy(),
                          atEnd.CreateLoad(part, offsetBy(atEnd, copy, offset)));
        }
    }
    return copy;
  }

  void passByCopy(AllocaInst &variable, CallInst &call, bool takeBack) {
    builder.SetInsertPoint(&call);
    IRBuilder<> after(call.getNextNode());
    AllocaInst *copy = allocateOnEntry(builder, variable.getAllocatedType(),
                                       variable.hasName() ? variable.getName() + ".passed" : "");
    builder.CreateLifetimeStart(copy);
    for (const auto &[offset, part] :
         partsOf(variable.getAllocatedType(), function.getDataLayout())) {
      Value *own = offsetBy(builder, &variable, offset);
      Value *passed = offsetBy(builder, copy, offset);
      builder.CreateStore(builder.CreateLoad(part, own), passed);
      if (!takeBack)
        continue;
      LoadInst *changed = after.CreateLoad(part, passed);
      addTag(*changed, tags::copiedBack);
      after.CreateStore(changed, own);
    }
    call.replaceUsesOfWith(&variable, copy);
  }

  Region &region;
  Function &function;
  IRBuilder<> builder;
  bool fortran;
  LoopInfo cycles; ///< As they are until the captures are bound.
};

} // namespace

Directive::Default defaultOf(const Marker &marker, const Surroundings &surroundings) {
  Directive::Default found = marker.directive.defaultData;
  for (const Marker *data : reverse(surroundings.dataRegions))
    if (found == Directive::Default::Implicit)
      found = data->directive.defaultData;
  return found;
}

void listCaptures(Region &region, const Surroundings &surroundings) {
  const Marker &marker = region.marker;
  for (const auto [index, variable] : enumerate(marker.directive.variables)) {
    Capture &capture = region.captures.emplace_back();
    capture.variable = variable;
    capture.address = marker[variable.address];
    capture.bytes = marker[variable.bytes];
    capture.liveness = surroundings.uses[index].liveness;
    capture.mayBePresent = surroundings.uses[index].mayBePresent;
    capture.mayBePointedTo = surroundings.uses[index].mayBePointedTo;
    capture.isConfined = surroundings.uses[index].isConfined;
    capture.clause = clauseFor(marker, capture);
    capture.isMappedInParts = mapsPartOf(marker, capture);
    const Marker *nearest = nullptr;
    bool hasSeveralSections = false;
    for (const Marker *data : surroundings.dataRegions) {
      capture.isMappedInParts |= mapsPartOf(*data, capture);
      capture.membersAreMapped |= any_of(data->directive.clauses, [&](const Clause &clause) {
        const Variable *whole = data->variableOf(clause);
        return clause.member && whole && sameAddress((*data)[whole->address], capture.address);
      });
      if (const Clause *clause = clauseFor(*data, capture)) {
        hasSeveralSections |= nearest && isSection(*capture.enclosing) && isSection(*clause);
        capture.enclosing = clause;
        nearest = data;
      }
    }
    if (nearest) {
      // Only the subscripts can tell which of several sections the construct uses.
      capture.enclosingIsCertain = !nearest->directive.condition && !hasSeveralSections;
      noteSection(marker, capture, *nearest);
    }
    const auto isAmong = [&](ArrayRef<Value *> addresses) {
      return any_of(addresses, [&](Value *each) { return sameAddress(each, capture.address); });
    };
    bool reduced = isAmong(surroundings.reduced);
    capture.isIndex = capture.isMarkedIndex = isAmong(surroundings.indices);
    for (const Clause &clause : marker.directive.clauses) {
      if (clause.variable != index || clause.member)
        continue;
      capture.isIndex |= clause.kind == Clause::Kind::Index;
      reduced |= clause.kind == Clause::Kind::Reduction;
      if (clause.kind == Clause::Kind::Reduction && isScalarReduction(marker, clause))
        capture.reduction = foldOf(clause.reduction, clause.fields.front().type.category);
    }

    const auto *global = dyn_cast<GlobalVariable>(objectOf(capture.address));
    const bool declared = global && residenceOf(*global) != Residence::Undeclared;
    const bool isCopied = capture.enclosing || reduced || declared ||
                          marker.directive.kind == Directive::Kind::Kernels;
    if (capture.clause && capture.clause->kind == Clause::Kind::FirstPrivate) {
      capture.sharing = Sharing::FirstPrivate;
      IRBuilder<> builder(marker.call);
      std::tie(capture.sectionOffset, capture.sectionBytes) =
          spanOf(builder, marker, *capture.clause);
    } else if (variable.kind == Variable::Kind::Scalar && !capture.clause && !variable.onDevice &&
               (capture.isIndex || !isCopied)) {
      capture.sharing = Sharing::Implicit;
    }
    if (variable.kind == Variable::Kind::Pointer &&
        marker.directive.language == Directive::Language::C)
      capture.handleSharing = sharingOfPointer(marker, surroundings, capture, declared);
    capture.isReduced = reduced;
  }
}

void completeCaptures(Region &region) {
  forgetAtLifetimeStarts(*region.function);
  simplify(*region.function);
  captureRoutineGlobals(region);
  noteOverlays(region);
}

void bindCaptures(Region &region, const LowerOptions &options, Diagnostics &diagnostics) {
  Function &function = *region.function;
  Binder binder(region);
  for (CallInst *call : operationsIn(function, Operation::Input))
    for (Capture &capture : region.captures)
      if (const Input &input = *region.inputOf(call);
          input.kind == Input::Kind::Variable && input.capture == &capture) {
        binder.bind(*call, capture);
        break;
      }
  simplify(function);
  binder.passScalarsByCopy();
  binder.copyChangedSections();
  simplify(function);
  liftMembers(region);
  translatePointerResults(region);
  applyLoopReductions(region);
  settleResults(region, options.legacy, diagnostics);
}

} // namespace gangway
