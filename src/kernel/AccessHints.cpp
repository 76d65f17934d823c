#include "kernel/AccessHints.h"

#include <llvm/IR/MDBuilder.h>

using namespace llvm;

namespace gangway {

AccessHints::AccessHints(const Facts &facts, const Variant &variant, const KernelPlan &kernel)
    : memory(facts.memory), assume(variant.assume) {
  for (const Item *item : kernel.items)
    for (const Instruction *instruction : item->instructions())
      append_range(accesses, memory.of(instruction));
  std::set<decltype(conflictKeyOf(Access()))> seen;
  for (const Access *access : accesses)
    if (access->writes && seen.insert(conflictKeyOf(*access)).second)
      distinctWrites.push_back(access);
  MDBuilder builder(facts.nest.function.getContext());
  MDNode *domain = builder.createAnonymousAliasScopeDomain();
  for (const Access *access : distinctWrites)
    if (access->object->kind != Object::Kind::Private && !scopes.contains(access->object))
      scopes[access->object] = builder.createAnonymousAliasScope(domain, access->object->name);
}

void AccessHints::apply(const Instruction &original, Instruction &copy) {
  const std::vector<const Access *> made = memory.of(&original);
  if (!isa<LoadInst, StoreInst>(original) || made.size() != 1 || original.isVolatile() ||
      original.isAtomic())
    return;
  const Access &access = *made.front();
  LLVMContext &context = original.getContext();
  SmallVector<Metadata *> apart;
  for (const auto &[object, scope] : scopes)
    if (object == access.object)
      copy.setMetadata(LLVMContext::MD_alias_scope, MDNode::get(context, scope));
    else if (!memory.mayAlias(*object, *access.object, assume))
      apart.push_back(scope);
  if (!apart.empty())
    copy.setMetadata(LLVMContext::MD_noalias, MDNode::get(context, apart));

  if (!access.writes && memory.isGlobalMemory(*access.object) &&
      none_of(distinctWrites,
              [&](const Access *other) { return memory.conflict(access, *other, assume); }))
    copy.setMetadata(LLVMContext::MD_invariant_load, MDNode::get(context, {}));
}

} // namespace gangway
