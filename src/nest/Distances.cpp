#include "nest/Distances.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace gangway {
namespace {

/// The pointer that `value` is, or of which it is the whole number; or null.
Value *pointerIn(Value *value) {
  if (auto *number = dyn_cast<PtrToIntInst>(value); number && value->getType()->isIntegerTy(64))
    return number->getPointerOperand();
  return value->getType()->isPointerTy() ? value : nullptr;
}

class Measurer {
public:
  explicit Measurer(Region &region) : region(region) {}

  /// Returns what takes the place of a comparison or a difference, or null.
  Value *replacementFor(Instruction &instruction) {
    Value *left = pointerIn(instruction.getOperand(0));
    Value *right = pointerIn(instruction.getOperand(1));
    const Capture *origin = left && right ? originOf({right, left}) : nullptr;
    if (!origin)
      return nullptr;
    left = offsetOf(left, *origin);
    right = offsetOf(right, *origin);
    IRBuilder<> builder(&instruction);
    if (const auto *comparison = dyn_cast<ICmpInst>(&instruction))
      return builder.CreateICmp(comparison->getSignedPredicate(), left, right);
    return builder.CreateNSWSub(left, right);
  }

private:
  /// One of the captures that the pointers come from, if there are several and nothing else.
  const Capture *originOf(ArrayRef<Value *> pointers) const {
    SetVector<Value *> sources(pointers.begin(), pointers.end());
    SetVector<const Capture *> captures;
    for (size_t next = 0; next < sources.size(); ++next) {
      Value *source = sources[next];
      const Input *input = region.inputOf(source);
      if (auto *step = dyn_cast<GetElementPtrInst>(source))
        sources.insert(step->getPointerOperand());
      else if (auto *choice = dyn_cast<SelectInst>(source))
        sources.insert_range(drop_begin(choice->operand_values()));
      else if (auto *phi = dyn_cast<PHINode>(source))
        sources.insert_range(phi->operand_values());
      else if (input && input->kind == Input::Kind::Data &&
               input->capture->sharing == Capture::Sharing::Shared)
        captures.insert(input->capture);
      else if (!isa<ConstantPointerNull, UndefValue>(source))
        return nullptr;
    }
    return captures.size() > 1 ? captures.front() : nullptr;
  }

  Value *offsetOf(Value *pointer, const Capture &origin) {
    if (Value *known = offsets.lookup({pointer, &origin}))
      return known;
    auto *instruction = dyn_cast<Instruction>(pointer);
    IRBuilder<> builder(instruction ? instruction : &region.function->getEntryBlock().front());
    Type *number = builder.getInt64Ty();
    if (auto *phi = dyn_cast<PHINode>(pointer)) {
      PHINode *offset = builder.CreatePHI(number, phi->getNumIncomingValues());
      offsets[{pointer, &origin}] = offset;
      for (const Use &incoming : phi->incoming_values())
        offset->addIncoming(offsetOf(incoming, origin), phi->getIncomingBlock(incoming));
      return offset;
    }
    Value *offset = builder.getInt64(0);
    if (auto *step = dyn_cast<GetElementPtrInst>(pointer)) {
      Value *start = offsetOf(step->getPointerOperand(), origin);
      offset = builder.CreateNSWAdd(start, emitGEPOffset(&builder, step->getDataLayout(), step));
    } else if (auto *choice = dyn_cast<SelectInst>(pointer)) {
      Value *ifTrue = offsetOf(choice->getTrueValue(), origin);
      offset = builder.CreateSelect(choice->getCondition(), ifTrue,
                                    offsetOf(choice->getFalseValue(), origin));
    } else if (const Capture *capture = instruction ? region.inputOf(pointer)->capture : nullptr;
               capture != &origin) {
      offset = region.read(
          builder,
          {.kind = Input::Kind::Distance, .type = number, .capture = capture, .origin = &origin});
    }
    return offsets[{pointer, &origin}] = offset;
  }

  Region &region;
  DenseMap<std::pair<Value *, const Capture *>, WeakTrackingVH> offsets;
};

} // namespace

void measureDistancesOnHost(Region &region) {
  std::vector<Instruction *> pairs;
  for (Instruction &each : instructions(*region.function))
    if (isa<ICmpInst>(each) || each.getOpcode() == Instruction::Sub)
      pairs.push_back(&each);
  Measurer measurer(region);
  SmallVector<WeakTrackingVH> replaced;
  for (Instruction *pair : pairs)
    if (Value *replacement = measurer.replacementFor(*pair)) {
      pair->replaceAllUsesWith(replacement);
      replaced.emplace_back(pair);
    }
  RecursivelyDeleteTriviallyDeadInstructions(replaced);
}

} // namespace gangway
