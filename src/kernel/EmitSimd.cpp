// Prepares the CPU's innermost parallel loops for LLVM's vectoriser.
#include "analysis/Strides.h"
#include "kernel/Emitter.h"

#include <llvm/Support/SaveAndRestore.h>

using namespace llvm;

namespace gangway {

/// A larger loop would take too long to compile twice.
constexpr size_t mostVersionedAccesses = 512;

/// The vectoriser would guess that an unknown stride is one byte. So a loop over assumed-shape or
/// pointer arrays gets one version for contiguous ones, and a scalar version for the rest.
/// The scalar version also takes an `fmax` or `fmin` that starts from a NaN.
Values Emitter::iterateInSimd(const CountedLoop &loop, Copy &copy, Axes group,
                              const Values &carried) {
  auto strides = byteStridesOf(facts, loop);
  strides.remove_if([&](const auto &each) { return !copy.values.contains(each.first); });
  if (facts.memory.in(loop).size() > mostVersionedAccesses)
    strides.clear();
  Copy contiguous = copy;
  Value *suitsSimd = builder.getTrue();
  for (const auto [each, start] : zip_equal(variant.of(loop).carried, carried))
    if (each.fold == Fold::MaxNumber || each.fold == Fold::MinNumber)
      suitsSimd = builder.CreateAnd(builder.CreateFCmpORD(start, start), suitsSimd);
  for (const auto [stride, bytes] : strides) {
    Value *element = contiguous.values[stride] = ConstantInt::get(stride->getType(), bytes);
    suitsSimd = builder.CreateAnd(builder.CreateICmpEQ(builder.CreateFreeze(copy[stride]), element),
                                  suitsSimd);
  }
  if (suitsSimd == builder.getTrue())
    return iterate(loop, &copy, group, carried);
  return emitIf(
      builder, suitsSimd, [&] { return iterate(loop, &contiguous, group, carried); },
      [&] {
        const SaveAndRestore scalar(isScalarVersion, true);
        return iterate(loop, &copy, group, carried);
      });
}

bool Emitter::isInSimd(const Instruction &original) const {
  const CountedLoop *loop = onCpu ? nest.loopOf(original.getParent()) : nullptr;
  return loop && layout.of(*loop).simd;
}

/// LLVM would compute an `int` subscript in 32 bits and extend it, at each access of each
/// iteration. Returns null if `original` is no such extension.
Value *Emitter::emitWideSubscript(Instruction &original, const Copy &copy) {
  if (!isa<SExtInst>(original) || !original.getType()->isIntegerTy(64) || !isInSimd(original))
    return nullptr;
  Value *counter = nest.loopOf(original.getParent())->counter;
  const Polynomial subscript = facts.polynomials.of(&original);
  const Polynomial step = subscript.coefficient(counter);
  if (step.isZero() || !subscript.allAtoms([&](Value *atom) { return copy.values.contains(atom); }))
    return nullptr;
  const auto emit = [&](const Polynomial &part) {
    return part.emit(builder, [&](Value *atom) { return copy[atom]; });
  };
  Value *first = emit(subscript.without(counter));
  return builder.CreateAdd(first, builder.CreateMul(emit(step), copy[counter]));
}

Metadata *Emitter::startSimdLoop() {
  LLVMContext &context = into.getContext();
  if (isScalarVersion)
    return MDNode::get(context, {MDString::get(context, "llvm.loop.isvectorized"),
                                 ConstantAsMetadata::get(builder.getInt32(1))});
  accessGroup = MDNode::getDistinct(context, {});
  return MDNode::get(context, {MDString::get(context, "llvm.loop.parallel_accesses"), accessGroup});
}

Instruction *Emitter::inSimdLoop(Instruction *access) const {
  access->setMetadata(LLVMContext::MD_access_group, accessGroup);
  return access;
}

} // namespace gangway
