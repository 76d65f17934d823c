#include "region/LoadedBounds.h"

#include "nest/Operations.h"
#include "nest/Raise.h"
#include "nest/Simplify.h"
#include "region/Members.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace gangway {
namespace {

/// The host reads all the numbers of one variable in a single copy, of at most this size.
constexpr std::int64_t widestSpan = 4096;

struct Field {
  LoadInst *load;
  const Capture *capture;
  std::int64_t offset;
  InputPolynomial subscript; ///< The rest of the offset.

  [[nodiscard]] std::optional<std::int64_t> fixedOffset() const {
    return subscript.terms.empty() ? std::optional(offset) : std::nullopt;
  }
  [[nodiscard]] std::int64_t end() const {
    return offset +
           static_cast<std::int64_t>(load->getDataLayout().getTypeStoreSize(load->getType()));
  }
};

/// The terms of `offset` that are not constant, if they are made of inputs.
std::optional<InputPolynomial> subscriptOf(const Region &region, const Polynomial &offset) {
  InputPolynomial subscript;
  for (const auto &[atoms, scale] : offset.terms()) {
    std::vector<InputPolynomial::Factor> factors;
    for (const Polynomial::Atom &atom : atoms) {
      const auto *widened = dyn_cast<ZExtInst>(atom.value);
      Value *source = widened ? widened->getOperand(0) : atom.value;
      if (!region.inputOf(source))
        return std::nullopt;
      factors.push_back({numberOf(*cast<CallInst>(source)), widened != nullptr});
    }
    sort(factors);
    if (!factors.empty())
      subscript.terms[factors] += scale;
  }
  return subscript;
}

/// If `value` loads an integer from one place in a variable's data.
std::optional<Field> fieldOf(const Region &region, Value *value) {
  auto *load = dyn_cast<LoadInst>(value);
  if (!load || !load->isSimple() || !load->getType()->isIntegerTy())
    return std::nullopt;
  const auto [root, offset] = Polynomials().addressOf(load->getPointerOperand());
  const Input *input = region.inputOf(root);
  const std::optional<InputPolynomial> subscript = subscriptOf(region, offset);
  if (!input || input->kind != Input::Kind::Data || !subscript ||
      offset.asConstant().value_or(0) < 0)
    return std::nullopt;
  const Capture &capture = *input->capture;
  // Some clauses give the device other values than it has before the construct.
  if (capture.sharing == Capture::Sharing::FirstPrivate ||
      capture.variable.kind == Variable::Kind::Scalar ||
      (capture.clause && (capture.clause->alwaysIn || capture.clause->zero)))
    return std::nullopt;
  return Field{load, &capture, offset.constantTerm(), *subscript};
}

/// Neighbouring fields, which the host reads together.
struct Record {
  const Capture *capture;
  InputPolynomial subscript;
  std::int64_t begin, end;
  Capture *part = nullptr;
};

Record *recordOf(std::vector<Record> &records, const Field &field) {
  const auto found = find_if(records, [&](const Record &each) {
    return each.capture == field.capture && each.subscript == field.subscript;
  });
  return found == records.end() ? nullptr : &*found;
}

/// The fields that decide how often `loop` runs. None if other data has a say.
std::optional<std::vector<Field>> boundsOf(const Region &region, const Loop &loop) {
  const auto *test = dyn_cast<BranchInst>(loop.getHeader()->getTerminator());
  if (!test || !test->isConditional() || !loop.getLoopPreheader())
    return std::nullopt;
  std::vector<Field> fields;
  SetVector<Value *> sources;
  sources.insert(test->getCondition());
  for (size_t next = 0; next < sources.size(); ++next) {
    auto *source = dyn_cast<Instruction>(sources[next]);
    if (!source)
      continue;
    if (const std::optional<Field> field = fieldOf(region, source))
      fields.push_back(*field);
    else if (source->mayReadOrWriteMemory())
      return std::nullopt;
    else
      sources.insert_range(source->operand_values());
  }
  return fields;
}

/// Whether the section of some pointer would have to be inferred from the loops.
bool infersSections(const Region &region) {
  return region.marker.directive.defaultData != Directive::Default::Present &&
         any_of(operationsIn(*region.function, Operation::Input), [&](const CallInst *call) {
           const Input &input = *region.inputOf(call);
           const Capture *capture = input.kind == Input::Kind::Data ? input.capture : nullptr;
           return capture && !capture->clause && !capture->enclosing && !capture->isOnDevice &&
                  capture->variable.kind != Variable::Kind::Descriptor &&
                  (capture->isHandle() || !capture->bytes) &&
                  (capture->parent ||
                   capture->variable.element.category != ElementType::Category::Other);
         });
}

/// Whether only the construct's loops, and no other test, stand between its start and `block`.
bool isReachedByLoops(const BasicBlock *block, const LoopInfo &cycles,
                      const DominatorTree &dominators) {
  for (const Loop *loop = cycles.getLoopFor(block); loop; loop = loop->getParentLoop()) {
    if (!loop->getLoopLatch() || !dominators.dominates(block, loop->getLoopLatch()))
      return false;
    block = loop->getHeader();
  }
  return all_of(*block->getParent(), [&](const BasicBlock &each) {
    return !isa<ReturnInst>(each.getTerminator()) || dominators.dominates(block, &each);
  });
}

/// Whether the loop can run in parallel only if its stores are shown not to meet. That mostly takes
/// a test of its bounds on the host.
bool needsProof(const Region &region, const Loop &loop) {
  const bool saysSeq = loopTagIn(*loop.getHeader()) && !parallelDirectiveOf(region, loop);
  return !saysSeq && !isDeclaredIndependent(region, loop) &&
         any_of(loop.blocks(), [](const BasicBlock *block) {
           return any_of(*block, [](const Instruction &each) {
             return isa<StoreInst>(each) &&
                    !isa<AllocaInst>(getUnderlyingObject(each.getOperand(1)));
           });
         });
}

struct Bounds {
  std::vector<Field> fields;
  bool areNeeded = false; ///< So much that they also repay a test for aliases, and a second plan.
};

/// The fields that bound loops and that the host may read, if a wait for them is repaid.
Bounds findBounds(const Region &region) {
  const DominatorTree dominators(*region.function);
  const LoopInfo cycles(dominators);
  std::vector<Field> bounds;
  bool shapesNest = false;
  bool provesLoop = false;
  SmallPtrSet<const Loop *, 8> loaded;
  for (const Loop *loop : cycles.getLoopsInPreorder()) {
    const std::optional<std::vector<Field>> fields = boundsOf(region, *loop);
    if (!fields)
      continue;
    if (!fields->empty() || loaded.contains(loop->getParentLoop()))
      loaded.insert(loop);
    shapesNest |= loaded.contains(loop) && loop->getParentLoop();
    provesLoop |= loaded.contains(loop) && needsProof(region, *loop);
    // A pointer or a subscript that is used only under some condition may lead nowhere.
    copy_if(*fields, std::back_inserter(bounds), [&](const Field &field) {
      return (!field.capture->isHandle() && field.fixedOffset()) ||
             isReachedByLoops(field.load->getParent(), cycles, dominators);
    });
  }
  const bool areNeeded = provesLoop || infersSections(region);
  // Work on data that only the device has is seldom waited for.
  if (!areNeeded)
    erase_if(bounds, [](const Field &field) { return field.capture->isOnDevice; });
  return areNeeded || (shapesNest && !region.construct.async) ? Bounds{bounds, areNeeded}
                                                              : Bounds();
}

} // namespace

void liftLoopBounds(Region &region, TrustedCalls &trusted) {
  Function &function = *region.function;
  if (region.rules.isSequential && !infersSections(region))
    return;
  std::vector<Record> records;
  const Bounds bounds = findBounds(region);
  const Assume assume =
      bounds.areNeeded && region.assumesNoAliases ? Assume::Disjoint : Assume::Nothing;
  for (const Field &bound : bounds.fields) {
    Record *record = recordOf(records, bound);
    if (!record) {
      records.push_back({bound.capture, bound.subscript, bound.offset, bound.end()});
    } else if (std::max(record->end, bound.end()) - std::min(record->begin, bound.offset) <=
               widestSpan) {
      record->begin = std::min(record->begin, bound.offset);
      record->end = std::max(record->end, bound.end());
    }
  }
  if (records.empty())
    return;
  Changes changes(region);
  std::vector<Field> lifted;
  for (Instruction &instruction : instructions(function))
    if (const std::optional<Field> field = fieldOf(region, &instruction)) {
      const Record *record = recordOf(records, *field);
      if (record && field->offset >= record->begin && field->end() <= record->end &&
          !changes.calleesMayChange(*field->load, *field->capture, field->fixedOffset()) &&
          !changes.mayChange(*field->load, *field->capture, field->fixedOffset(), assume))
        lifted.push_back(*field);
    }

  IRBuilder<> builder(&*function.getEntryBlock().getFirstInsertionPt());
  for (const Field &field : lifted) {
    auto &[whole, subscript, begin, end, part] = *recordOf(records, field);
    Type *type = field.load->getType();
    if (!part) {
      part = &addMember(region, *whole, begin, true);
      part->subscript = subscript;
      part->bytes = builder.getInt64(end - begin);
      part->isReadAtOnce = true;
      part->variable.element = {ElementType::Category::Signed,
                                static_cast<std::uint64_t>(field.end() - field.offset)};
    }
    part->mayBeOverwritten |=
        assume == Assume::Disjoint && changes.mayChange(*field.load, *whole, field.fixedOffset());
    changes.relyOn(*field.load, trusted);
    field.load->replaceAllUsesWith(
        region.read(builder, {Input::Kind::Word, type, part,
                              static_cast<std::uint64_t>(field.offset - begin)}));
  }
  for (const Field &field : lifted)
    field.load->eraseFromParent();
  if (!lifted.empty())
    simplify(function);
}

} // namespace gangway
