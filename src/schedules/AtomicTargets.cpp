#include "schedules/AtomicTargets.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Support/KnownBits.h>

using namespace llvm;

namespace gangway {
namespace {

std::optional<Fold> foldOf(const AtomicRMWInst &update) {
  switch (update.getOperation()) {
  case AtomicRMWInst::Add:
  case AtomicRMWInst::FAdd: return Fold::Add;
  case AtomicRMWInst::Max: return Fold::Max;
  case AtomicRMWInst::Min: return Fold::Min;
  case AtomicRMWInst::UMax: return Fold::UnsignedMax;
  case AtomicRMWInst::UMin: return Fold::UnsignedMin;
  case AtomicRMWInst::And: return Fold::BitAnd;
  case AtomicRMWInst::Or: return Fold::BitOr;
  default: return std::nullopt;
  }
}

APInt largestValueOf(Value *atom) {
  const auto *instruction = dyn_cast<Instruction>(atom);
  return instruction ? computeKnownBits(atom, instruction->getDataLayout()).getMaxValue()
                     : APInt::getAllOnes(64);
}

/// The bytes from the object's start that its updates can reach, if a declaration or the types of
/// the subscripts tell.
std::optional<std::uint64_t> extentOf(const Object &object, ArrayRef<const Access *> updates,
                                      std::uint64_t budget) {
  if (const auto *bytes = dyn_cast_or_null<ConstantInt>(object.capture->bytes);
      bytes && !object.capture->isHandle())
    return bytes->getZExtValue();
  std::uint64_t most = 0;
  for (const Access *update : updates) {
    if (!update->offset ||
        !update->offset->allAtoms([&](Value *atom) { return largestValueOf(atom).ult(budget); }))
      return std::nullopt;
    most = std::max<std::uint64_t>(
        most, update->bytes + update->offset->evaluate([](const Polynomial::Atom &atom) {
          return largestValueOf(atom.value).getSExtValue();
        }));
  }
  return most;
}

} // namespace

std::vector<AtomicTarget> findAtomicTargets(const Variant &variant, const KernelPlan &kernel) {
  if (!kernel.shared || variant.isFallback)
    return {};
  const Facts &facts = *variant.facts;
  const std::vector<const Access *> accesses = facts.memory.in(*kernel.shared);
  std::vector<AtomicTarget> targets;
  for (const Object &object : facts.memory.objects) {
    std::vector<const Access *> updates;
    copy_if(accesses, std::back_inserter(updates), [&](const Access *access) {
      return facts.memory.mayAlias(object, *access->object, variant.assume);
    });
    auto *first = updates.empty() ? nullptr : dyn_cast<AtomicRMWInst>(updates.front()->at);
    const std::optional<Fold> fold = first ? foldOf(*first) : std::nullopt;
    const auto isLikeFirst = [&](const Access *access) {
      // An element that the loop counter picks has few threads to contend for it.
      return access->object == &object && access->at->isSameOperationAs(first) &&
             access->at->use_empty() && facts.memory.of(access->at).size() == 1 &&
             (!access->offset || access->offset->coefficient(kernel.shared->counter).isZero());
    };
    if (object.capture && fold && updates.front()->bytes >= 4 && all_of(updates, isLikeFirst))
      targets.push_back({&object, first, *fold,
                         extentOf(object, updates, facts.nest.region.machine.gpu.histogramBytes)});
  }
  return targets;
}

} // namespace gangway
