#include "plan/KernelPlace.h"

#include <llvm/IR/DebugInfoMetadata.h>

using namespace llvm;

namespace gangway {
namespace {

/// That of the call, if the instruction is from an inlined routine. It is 0 if unknown.
unsigned ownLineOf(const Instruction &instruction) {
  const DILocation *place = instruction.getDebugLoc();
  while (place && place->getInlinedAt())
    place = place->getInlinedAt();
  return place ? place->getLine() : 0;
}

} // namespace

Location placeOf(const Variant &variant, const KernelPlan &kernel) {
  const Facts &facts = *variant.facts;
  const Region &region = facts.nest.region;
  const Location &construct = region.construct.location;
  if (!region.rules.nestsAreKernels || variant.kernels.size() == 1 || variant.isFallback ||
      !topLoops(kernel).empty())
    return kernel.location;
  const auto needsKernel = [&](const Access *access) {
    return access->object->kind != Object::Kind::Private &&
           (access->writes || !facts.memory.isUnchanged(*access->at, nullptr, variant.assume));
  };
  // The line of an array statement is left to the kernel of its loop.
  const auto isOfStatement = [&](unsigned line) {
    return line > construct.line && none_of(facts.nest.loops, [&](const CountedLoop &loop) {
             return loop.location.line == line;
           });
  };
  for (const Item *item : kernel.items)
    for (Instruction *instruction : item->instructions())
      if (const unsigned line = ownLineOf(*instruction);
          isOfStatement(line) && any_of(facts.memory.of(instruction), needsKernel))
        return {construct.file, line};
  return kernel.location;
}

} // namespace gangway
