#include "region/Descriptors.h"

#include "nest/Operations.h"
#include "nest/Simplify.h"
#include "region/Members.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace gangway {
namespace {

constexpr std::int64_t wordBytes = 8;

/// How much of the capture's data certainly exists, and has its layout.
std::int64_t knownBytesOf(const Capture &capture) {
  const Variable &variable = capture.variable;
  if (!capture.isHandle() && !capture.mayBeLonger())
    if (const auto *bytes = dyn_cast_or_null<ConstantInt>(capture.bytes))
      return bytes->getSExtValue();
  return variable.kind == Variable::Kind::Descriptor && variable.rank == 0
             ? static_cast<std::int64_t>(variable.layout->bytes)
             : 0;
}

/// What a region does with the data of one capture.
struct Uses {
  std::vector<std::pair<LoadInst *, std::int64_t>> loads;    ///< Those at constant offsets.
  std::vector<std::pair<std::int64_t, std::int64_t>> copied; ///< From, and up to, these offsets.
  bool escapes = false;

  void add(Value &address, std::optional<std::int64_t> offset) {
    for (Use &use : address.uses()) {
      auto *user = cast<Instruction>(use.getUser());
      if (auto *step = dyn_cast<GetElementPtrInst>(user)) {
        APInt distance(64, 0);
        add(*step, offset && step->accumulateConstantOffset(step->getDataLayout(), distance)
                       ? std::optional(*offset + distance.getSExtValue())
                       : std::nullopt);
      } else if (auto *load = dyn_cast<LoadInst>(user)) {
        if (offset)
          loads.emplace_back(load, *offset);
      } else if (auto *copy = dyn_cast<MemIntrinsic>(user)) {
        const auto *bytes = dyn_cast<ConstantInt>(copy->getLength());
        if (offset && bytes)
          copied.emplace_back(*offset, *offset + bytes->getSExtValue());
        else
          escapes = true;
      } else {
        escapes |= !isa<ICmpInst, AtomicRMWInst>(user) &&
                   (!isa<StoreInst>(user) || use.getOperandNo() == 0);
      }
    }
  }
};

/// Whether the load takes the address in a descriptor, or a number after that.
bool readsField(const LoadInst &load, std::int64_t within) {
  return load.isSimple() && (within == 0 ? load.getType()->isPointerTy()
                                         : within >= wordBytes && load.getType()->isIntegerTy());
}

/// `changes` is null if the region stores no addresses.
bool liftFrom(Region &region, CallInst &data, Changes *changes, TrustedCalls &trusted) {
  const Capture &parent = *region.inputOf(&data)->capture;
  Uses uses;
  uses.add(data, 0);
  if (uses.escapes)
    return false;
  // A component that is also reached in some other way stays in its parent.
  std::map<std::int64_t, std::vector<std::pair<LoadInst *, std::int64_t>>> fields;
  std::set<std::int64_t> kept;
  for (const auto &[load, offset] : uses.loads) {
    const std::optional<PlacedMember> placed = memberAt(region, parent, offset);
    if (!placed || !placed->member->isAllocatableOfNumbers())
      continue;
    const std::int64_t start = placed->start;
    const std::int64_t end = start + static_cast<std::int64_t>(placed->member->bytes);
    fields[start].emplace_back(load, offset - start);
    if (end > knownBytesOf(parent) || !readsField(*load, offset - start) ||
        (changes && (changes->mayChange(*load, parent, offset) ||
                     changes->calleesMayChange(*load, parent, offset))) ||
        any_of(uses.copied, [&](auto range) { return range.first < end && start < range.second; }))
      kept.insert(start);
  }
  std::erase_if(fields, [&](const auto &each) { return kept.contains(each.first); });

  IRBuilder<> builder(&data);
  for (const auto &[start, loads] : fields) {
    Capture &component = addMember(region, parent, start, false);
    const TypeLayout::Member &member = *component.member;
    component.bytes = builder.getInt64(member.bytes);
    Variable &variable = component.variable;
    variable.kind = Variable::Kind::Descriptor;
    variable.element = member.element;
    variable.rank = member.rank;
    variable.isComponent = true;
    variable.noAlias = parent.variable.noAlias;
    for (const auto &[load, within] : loads) {
      if (changes)
        changes->relyOn(*load, trusted);
      load->replaceAllUsesWith(
          region.read(builder, {within == 0 ? Input::Kind::Data : Input::Kind::Word,
                                load->getType(), &component, static_cast<std::uint64_t>(within)}));
      load->eraseFromParent();
    }
  }
  return !fields.empty();
}

} // namespace

void liftDescriptors(Region &region, TrustedCalls &trusted) {
  if (region.construct.language != Language::Fortran)
    return;
  std::vector<CallInst *> objects = operationsIn(*region.function, Operation::Input);
  erase_if(objects, [&](const CallInst *call) {
    const Input &input = *region.inputOf(call);
    const Capture *capture = input.kind == Input::Kind::Data ? input.capture : nullptr;
    // A deep copy brings all of each component itself.
    return !capture || !capture->variable.layout || capture->isOnDevice ||
           capture->sharing != Capture::Sharing::Shared ||
           (capture->clause && region.marker.directive.copiesDeeply);
  });
  if (objects.empty())
    return;
  std::optional<Changes> changes;
  if (mayStoreAddresses(region))
    changes.emplace(region);
  bool changed = false;
  for (CallInst *data : objects)
    changed |= liftFrom(region, *data, changes ? &*changes : nullptr, trusted);
  if (changed)
    simplify(*region.function);
}

} // namespace gangway
