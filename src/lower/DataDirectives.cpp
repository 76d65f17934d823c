#include "lower/DataDirectives.h"

#include "abi/gangway_abi.h"
#include "lower/Construct.h"
#include "simt/Control.h"
#include "target/Records.h"

using namespace llvm;

namespace gangway {
namespace {

using Kind = Directive::Kind;

std::vector<DataRecord> recordsOf(IRBuilderBase &builder, Construct &construct,
                                  const Marker &marker) {
  std::vector<DataRecord> records;
  records.reserve(marker.directive.clauses.size());
  for (const Clause &clause : marker.directive.clauses)
    records.push_back(recordOf(builder, construct, marker, clause));
  return records;
}

void closeRegion(IRBuilderBase &builder, const Marker &marker, Construct &construct) {
  for (CallInst *end : marker.ends) {
    builder.SetInsertPoint(end);
    construct.call("gw_resume");
    construct.callWithData("gw_unmap");
    construct.call("gw_end");
  }
}

void lowerDeviceDirective(IRBuilderBase &builder, const Marker &marker) {
  const Directive &directive = marker.directive;
  static constexpr std::array<int, 4> targets{0, GW_TARGET_HOST, GW_TARGET_MULTICORE,
                                              GW_TARGET_GPU};
  Value *site = siteConstant(*marker.call->getModule(), directive.location, directive.function);
  const std::array<Value *, 4> device{
      site, builder.getInt32(targets.at(static_cast<size_t>(directive.deviceType))),
      builder.getInt32(directive.deviceNumber ? 1 : 0),
      directive.deviceNumber ? marker[directive.deviceNumber] : builder.getInt64(0)};
  Value *wanted = directive.condition ? builder.CreateIsNotNull(marker[directive.condition])
                                      : builder.getTrue();
  emitWhen(builder, wanted, [&] {
    Type *none = builder.getVoidTy();
    if (directive.kind != Kind::Set)
      callExternal(builder, directive.kind == Kind::Init ? "gw_init" : "gw_shutdown", none, device);
    else if (directive.deviceNumber || directive.deviceType != Directive::DeviceType::Current)
      callExternal(builder, "gw_set_device", none, device);
    if (directive.defaultAsync)
      callExternal(builder, "gw_set_default_async", none, {site, marker[directive.defaultAsync]});
  });
}

} // namespace

void lowerHostData(Marker &marker, Diagnostics &diagnostics) {
  const Blocks body = isolateBody(marker);
  IRBuilder<> builder(marker.call);
  Construct construct(builder, marker);
  construct.setData(recordsOf(builder, construct, marker));
  construct.callWithData("gw_map");
  construct.call("gw_end");

  std::vector<std::pair<Value *, Value *>> replacements;
  for (const auto [index, clause] : enumerate(marker.directive.clauses)) {
    const Variable *variable = marker.variableOf(clause);
    Value *device = construct.deviceAddress(index);
    Value *holder = nullptr;
    Value *holderBytes = nullptr;
    if (clause.member) {
      holder = marker[clause.slot];
      holderBytes = marker[clause.slotBytes];
    } else if (variable && variable->kind >= Variable::Kind::Pointer) {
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
  closeRegion(builder, marker, construct);
  marker.erase();
}

void lowerDataDirective(Marker &marker) {
  const Kind kind = marker.directive.kind;
  IRBuilder<> builder(marker.call);
  if (kind == Kind::Init || kind == Kind::Shutdown || kind == Kind::Set) {
    const Insertion insertion(builder, marker.call);
    lowerDeviceDirective(builder, marker);
  } else {
    Construct construct(builder, marker);
    construct.setData(recordsOf(builder, construct, marker));
    if (kind == Kind::Data)
      construct.callWithData("gw_map");
    else if (kind == Kind::Update)
      construct.callWithData("gw_update");
    else
      construct.callWithData(kind == Kind::EnterData ? "gw_enter_data" : "gw_exit_data");
    construct.call("gw_end");
    closeRegion(builder, marker, construct);
  }
  marker.erase();
}

} // namespace gangway
