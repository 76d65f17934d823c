#include "region/PointerResults.h"

#include "analysis/HostValues.h"
#include "nest/Operations.h"
#include "nest/Simplify.h"
#include "support/ControlFlow.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/Utils/Local.h>

using namespace llvm;

namespace gangway {
namespace {

constexpr std::uint64_t wordBytes = 8;

/// Computes, as an integer, the host's address for a pointer of the region.
class HostAddresses {
public:
  explicit HostAddresses(Region &region) : region(region) {}

  Value *of(Value *pointer) {
    if (Value *found = known.lookup(pointer))
      return found;
    auto *instruction = dyn_cast<Instruction>(pointer);
    IRBuilder<> builder(instruction && !isa<PHINode>(instruction)
                            ? instruction->getNextNode()
                            : &*region.function->getEntryBlock().getFirstInsertionPt());
    Value *address = compute(builder, pointer);
    return known[pointer] = address;
  }

  /// Some pointer came from memory or a call, so only the runtime can tell what it leads to.
  bool hasDeviceAddress = false;

private:
  Value *compute(IRBuilderBase &builder, Value *pointer) {
    Type *number = builder.getInt64Ty();
    if (auto *phi = dyn_cast<PHINode>(pointer)) {
      PHINode *address = PHINode::Create(number, 2, phi->getName(), phi->getIterator());
      known[pointer] = address;
      for (const auto [value, block] : zip_equal(phi->incoming_values(), phi->blocks()))
        address->addIncoming(of(value), block);
      return address;
    }
    if (auto *step = dyn_cast<GetElementPtrInst>(pointer)) {
      Value *start = of(step->getPointerOperand());
      return builder.CreateAdd(start, emitGEPOffset(&builder, step->getDataLayout(), step));
    }
    if (auto *choice = dyn_cast<SelectInst>(pointer)) {
      Value *ifTrue = of(choice->getTrueValue());
      return builder.CreateSelect(choice->getCondition(), ifTrue, of(choice->getFalseValue()));
    }
    // The region's own variables end with it.
    if (isa<AllocaInst, ConstantData>(pointer))
      return builder.getInt64(0);
    if (isa<Constant>(pointer))
      return region.read(builder,
                         {.type = number, .value = builder.CreatePtrToInt(pointer, number)});
    const Input *input = region.inputOf(pointer);
    if (!input || input->kind != Input::Kind::Data) {
      hasDeviceAddress = true;
      return builder.CreatePtrToInt(pointer, number);
    }
    const Capture *capture = input->capture;
    if (capture->isHandle() && !capture->parent)
      return region.read(builder, {Input::Kind::Word, number, capture});
    hasDeviceAddress |= capture->parent != nullptr;
    return builder.CreateNeg(
        region.read(builder, {.kind = Input::Kind::Distance, .type = number, .origin = capture}));
  }

  Region &region;
  DenseMap<Value *, Value *> known;
};

/// Whether a word is only ever that of some descriptor of the host's.
bool comesFromHost(const Region &region, Value *word) {
  SetVector<Value *> sources;
  sources.insert(word);
  for (size_t next = 0; next < sources.size(); ++next)
    if (auto *phi = dyn_cast<PHINode>(sources[next]))
      sources.insert_range(phi->operand_values());
    else if (auto *choice = dyn_cast<SelectInst>(sources[next]))
      sources.insert_range(drop_begin(choice->operand_values()));
    else if (!region.inputOf(sources[next]))
      return false;
  return true;
}

} // namespace

void addPointerResults(Region &region, Capture &capture, AllocaInst &copy) {
  const std::uint64_t bytes = cast<ConstantInt>(capture.bytes)->getZExtValue();
  IRBuilder<> host(region.construct.position);
  capture.newHandle = allocateBytes(host, bytes, capture.variable.name + ".new");
  for (BasicBlock &block : *region.function) {
    if (!isa<ReturnInst>(block.getTerminator()))
      continue;
    IRBuilder<> builder(block.getTerminator());
    for (std::uint64_t offset = 0; offset + wordBytes <= bytes; offset += wordBytes) {
      const CallInst *first =
          region.read(builder, {Input::Kind::Word, builder.getInt64Ty(), &capture, offset});
      Type *type = offset ? first->getType() : builder.getPtrTy();
      createOperation(builder, Operation::Result, numberOf(*first), builder.getVoidTy(),
                      builder.CreateLoad(type, offsetBy(builder, &copy, offset)));
    }
  }
}

void translatePointerResults(Region &region) {
  bool changed = false;
  for (CallInst *result : operationsIn(*region.function, Operation::Result)) {
    const Input first = region.inputs[numberOf(*result)];
    if (!first.capture->newHandle)
      continue;
    changed = true;
    Capture &capture =
        *find_if(region.captures, [&](const Capture &each) { return &each == first.capture; });
    Value *last = result->getArgOperand(1);
    if (first.offset == 0) {
      HostAddresses addresses(region);
      result->setArgOperand(1, addresses.of(last));
      capture.mayGetDeviceAddress |= addresses.hasDeviceAddress;
    } else if (first.offset >= descriptor::offsetOf(0, capture.variable.rank) &&
               !comesFromHost(region, last)) {
      // A kernel's address for the description of a derived type means nothing to the host.
      result->eraseFromParent();
    }
  }
  if (changed)
    simplify(*region.function);
}

} // namespace gangway
