#include "region/HostData.h"

#include "support/ControlFlow.h"

using namespace llvm;

namespace gangway {

std::vector<Value *> redirectToDevice(const Marker &marker, Diagnostics &diagnostics) {
  const Blocks body = isolateBody(marker);
  IRBuilder<> builder(marker.call->getNextNode());
  builder.SetCurrentDebugLocation(marker.call->getDebugLoc());
  std::vector<Value *> results;
  std::vector<std::pair<Value *, Value *>> replacements;
  for (const Clause &clause : marker.directive.clauses) {
    const Variable *variable = marker.variableOf(clause);
    results.push_back(allocateOnEntry(builder, builder.getPtrTy()));
    Value *device = builder.CreateLoad(builder.getPtrTy(), results.back());
    Value *holder = nullptr;
    Value *holderBytes = nullptr;
    if (clause.member) {
      holder = marker[clause.slot];
      holderBytes = marker[clause.slotBytes];
    } else if (variable && variable->isHandle()) {
      holder = marker[variable->address];
      holderBytes = marker[variable->bytes];
    }
    Value *address = holder ? holder : marker[clause.base];
    if (variable && !clause.member)
      address = marker[variable->address];
    if ((clause.member && isa<Constant>(address)) ||
        (holder && !isa_and_nonnull<ConstantInt>(holderBytes))) {
      diagnostics.unsupported(marker.directive.location, "'use_device(" + clause.text + ")'");
    } else if (holder) {
      const std::uint64_t bytes = cast<ConstantInt>(holderBytes)->getZExtValue();
      Value *copy = allocateBytes(builder, bytes, variable ? variable->name + ".device" : "");
      Value *given = builder.CreateIsNotNull(holder);
      builder.CreateMemMove(copy, MaybeAlign(), builder.CreateSelect(given, holder, copy),
                            MaybeAlign(), bytes);
      builder.CreateStore(device, copy);
      replacements.emplace_back(address, variable && variable->optional
                                             ? builder.CreateSelect(given, copy, holder)
                                             : copy);
    } else {
      replacements.emplace_back(address, device);
    }
  }
  for (const auto &[address, replacement] : replacements)
    replaceAddress(body, address, replacement);
  return results;
}

} // namespace gangway
