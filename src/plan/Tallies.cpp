#include "plan/Tallies.h"

#include "abi/gangway_simt.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Support/KnownBits.h>

using namespace llvm;

namespace gangway {
namespace {

/// Shared memory that still leaves a multiprocessor all its threads, in the largest blocks.
constexpr std::uint64_t budget = 32768;
constexpr size_t mostTallies = 4;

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
std::optional<std::uint64_t> extentOf(const Object &object, ArrayRef<const Access *> updates) {
  if (const auto *bytes = dyn_cast_or_null<ConstantInt>(object.capture->bytes);
      bytes && !object.capture->isHandle())
    return bytes->getZExtValue();
  std::uint64_t most = 0;
  for (const Access *update : updates) {
    if (!update->offset ||
        !update->offset->allAtoms([](Value *atom) { return largestValueOf(atom).ult(budget); }))
      return std::nullopt;
    most = std::max<std::uint64_t>(
        most, update->bytes + update->offset->evaluate([](const Polynomial::Atom &atom) {
          return largestValueOf(atom.value).getSExtValue();
        }));
  }
  return most;
}

} // namespace

std::vector<Tally> findTallies(Facts &facts, const Variant &variant, const KernelPlan &kernel) {
  const std::vector<const Access *> accesses = facts.memory.in(*kernel.shared);
  std::vector<Tally> tallies;
  std::vector<std::optional<std::uint64_t>> extents;
  for (const Object &object : facts.memory.objects) {
    std::vector<const Access *> updates;
    copy_if(accesses, std::back_inserter(updates), [&](const Access *access) {
      return facts.memory.mayAlias(object, *access->object, variant.assume);
    });
    auto *first = updates.empty() ? nullptr : dyn_cast<AtomicRMWInst>(updates.front()->at);
    const std::optional<Fold> fold = first ? foldOf(*first) : std::nullopt;
    if (!object.capture || !fold || updates.front()->bytes < 4 ||
        !all_of(
            updates,
            [&](const Access *access) {
              // An element that the loop counter picks has few threads to contend for it.
              return access->object == &object && access->at->isSameOperationAs(first) &&
                     access->at->use_empty() && facts.memory.of(access->at).size() == 1 &&
                     (!access->offset ||
                      access->offset->coefficient(kernel.shared->counter).isZero());
            }))
      continue;
    const std::optional<std::uint64_t> extent = extentOf(object, updates);
    if (extent.value_or(0) <= budget && tallies.size() < mostTallies) {
      tallies.push_back({&object, first, *fold, 0, 1});
      extents.push_back(extent);
    }
  }
  for (const auto [tally, extent] : zip_equal(tallies, extents)) {
    const std::uint64_t share = bit_floor(budget / tallies.size());
    const std::uint64_t bytes = tally.update->getType()->getScalarSizeInBits() / 8;
    const std::uint64_t window = std::clamp(bit_ceil(extent.value_or(share)), bytes, share);
    tally.slots = window / bytes;
    tally.replicas = std::min<std::uint64_t>(share / window, GW_WARP_SIZE);
  }
  return tallies;
}

} // namespace gangway
