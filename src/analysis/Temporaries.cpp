#include "analysis/Temporaries.h"

#include "analysis/HostValues.h"
#include "markers/Annotations.h"
#include "nest/Operations.h"

#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace gangway {
namespace {

bool calls(const Value *value, StringRef name) {
  const auto *call = dyn_cast<CallInst>(value);
  return call && call->getCalledOperand()->getName() == name;
}

} // namespace

void replaceHeapTemporaries(const Nest &nest) {
  Polynomials polynomials;
  HostValues host(nest, polynomials);
  std::vector<Instruction *> replaced;
  for (Instruction &allocation : instructions(nest.function)) {
    if (!calls(&allocation, "malloc") || !host.has(allocation.getOperand(0)))
      continue;
    SmallVector<Instruction *> releases;
    for (User *user : allocation.users())
      if (calls(user, "free"))
        releases.push_back(cast<Instruction>(user));
    // One that some path keeps may outlive its iteration.
    const CountedLoop *scope = nest.loopOf(allocation.getParent());
    if (none_of(releases, [&](const Instruction *release) {
          return release->getParent() == allocation.getParent() ||
                 (nest.loopOf(release->getParent()) == scope &&
                  nest.alwaysRuns(release->getParent())) ||
                 nest.region.construct.language == Language::Fortran;
        }))
      continue;
    IRBuilder<> builder(&allocation);
    AllocaInst *memory = builder.CreateAlloca(builder.getInt8Ty(), allocation.getOperand(0));
    memory->setAlignment(Align(16));
    if (const StringRef name = sourceNameOf(cast<CallInst>(allocation)); !name.empty())
      memory->setName(name + ".local");
    allocation.replaceAllUsesWith(memory);
    append_range(replaced, releases);
    replaced.push_back(&allocation);
  }
  for (Instruction *call : replaced)
    call->eraseFromParent();
}

AllocaInst *createSharedTemporary(IRBuilderBase &builder, Type *element, Value *count,
                                  const Twine &name) {
  AllocaInst *array = builder.CreateAlloca(element, count, name);
  addTag(*array, tags::sharedTemporary);
  return array;
}

bool isSharedTemporary(const Object &object) {
  return object.root && hasTag(object.root, tags::sharedTemporary);
}

} // namespace gangway
