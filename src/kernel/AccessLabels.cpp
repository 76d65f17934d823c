#include "kernel/AccessLabels.h"

#include "region/Layouts.h"
#include "target/emulator/AccessNames.h"

using namespace llvm;

namespace gangway {

void labelAccess(const Facts &facts, const Instruction &original, Instruction &copy) {
  if (!isa<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(original))
    return;
  const std::vector<const Access *> made = facts.memory.of(&original);
  if (made.size() != 1)
    return;
  const Access &access = *made.front();
  const Object &object = *access.object;
  // What has no name is described in words.
  if (object.kind == Object::Kind::Indirect || StringRef(object.name).contains(' '))
    return;
  LLVMContext &context = copy.getContext();
  SmallVector<Metadata *> names{MDString::get(context, object.name)};
  if (const LayoutRef *layout = object.capture ? &object.capture->variable.layout : nullptr;
      layout && *layout && (*layout)->bytes && access.offset && original.getType()->isPointerTy()) {
    const auto bytes = static_cast<std::int64_t>((*layout)->bytes);
    if (const std::optional<PlacedMember> placed =
            memberAt(facts.nest.region, *object.capture, mod(access.offset->constantTerm(), bytes));
        placed && !placed->member->name.empty())
      names.push_back(MDString::get(context, placed->member->name));
  }
  copy.setMetadata(accessedVariableKey, MDNode::get(context, names));
}

} // namespace gangway
