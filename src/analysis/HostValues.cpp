#include "analysis/HostValues.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/xxhash.h>

using namespace llvm;

namespace gangway {

bool HostValues::has(Value *value) {
  if (const auto found = known.find(value); found != known.end())
    return found->second;
  bool result = false;
  auto *instruction = dyn_cast<Instruction>(value);
  if (value->getType()->isPointerTy()) {
    result = false;
  } else if (const Input *input = nest.region.inputOf(value)) {
    result = input->kind <= Input::Kind::Exists &&
             (input->kind != Input::Kind::Scalar || !input->capture->isOnDevice());
  } else if (!instruction) {
    result = isa<ConstantData>(value);
  } else if (auto *call = dyn_cast<CallInst>(instruction)) {
    result = isa<IntrinsicInst>(call) && call->getType()->isIntegerTy() &&
             isSafeToSpeculativelyExecute(call) &&
             all_of(call->args(), [&](Value *each) { return has(each); });
  } else {
    result = !isa<PHINode>(instruction) && !instruction->mayReadOrWriteMemory() &&
             all_of(instruction->operands(), [&](Value *each) { return has(each); });
  }
  return known[value] = result;
}

bool HostValues::has(const Polynomial &polynomial) {
  return polynomial.allAtoms([&](Value *atom) { return has(atom); });
}

bool HostValues::canBound(const Polynomial &polynomial, const CountedLoop *scope) {
  if (!scope)
    return has(polynomial);
  const Polynomial step = polynomial.coefficient(scope->counter);
  return (step.isZero() || (has(step) && canBoundTrips(*scope))) &&
         canBound(polynomial.without(scope->counter), scope->parent);
}

std::int64_t HostValues::sample(const Polynomial &polynomial) const {
  return polynomial.evaluate([&](const Polynomial::Atom &atom) -> std::int64_t {
    const Input *input = nest.region.inputOf(atom.value);
    if (input && input->capture && input->capture->variable.kind == Variable::Kind::Descriptor &&
        (input->offset == descriptor::offsetOf(descriptor::stride, 0) ||
         input->offset == descriptor::elementBytes) &&
        input->capture->variable.element.bytes)
      return static_cast<std::int64_t>(input->capture->variable.element.bytes);
    constexpr std::uint64_t range = 1U << 22U;
    return static_cast<std::int64_t>(range + (xxh3_64bits(std::to_string(atom.order)) % range));
  });
}

} // namespace gangway
