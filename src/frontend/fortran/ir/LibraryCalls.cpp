// The calls to the modules of Gangway whose arguments no interface can describe.
#include "frontend/fortran/ir/Cuda.h"
#include "frontend/fortran/ir/Steps.h"
#include "frontend/fortran/ir/Types.h"

using namespace mlir;

namespace gangway::fortran {
namespace {

/// The copying routines take any data by descriptor. For a `c_ptr` or a `c_devptr`
/// they get that of the bytes that it points to.
void passPointeeBytes(fir::CallOp call) {
  for (OpOperand &argument : call.getArgsMutable()) {
    Value box = argument.get();
    while (isa_and_nonnull<fir::ConvertOp, fir::ReboxOp>(box.getDefiningOp()))
      box = box.getDefiningOp()->getOperand(0);
    auto embox = box.getDefiningOp<fir::EmboxOp>();
    const Type type = embox ? fir::unwrapRefType(embox.getMemref().getType()) : Type();
    if (!type || (!fir::isa_builtin_cptr_type(type) && !fir::isa_builtin_cdevptr_type(type)))
      continue;
    fir::FirOpBuilder builder = builderBefore(call);
    const mlir::Location loc = call.getLoc();
    const Value address = fir::LoadOp::create(
        builder, loc,
        builder.createConvert(loc, builder.getRefType(builder.getI64Type()), embox.getMemref()));
    argument.set(builder.createConvert(
        loc, argument.get().getType(),
        builder.createBox(loc, builder.createConvert(loc, addressType(builder), address))));
  }
}

/// acc_attach and acc_detach act on the pointer's own descriptor, where a call passes a copy.
void passOwnDescriptor(Unit &unit, fir::CallOp call) {
  OpOperand &argument = call.getArgsMutable()[0];
  Operation *op = argument.get().getDefiningOp();
  while (op && isView(op) && !isa<fir::LoadOp, hlfir::DesignateOp>(op))
    op = op->getOperand(0).getDefiningOp();
  auto load = dyn_cast_or_null<fir::LoadOp>(op);
  if (!load) {
    unit.diagnostics.error(unit.locate(call.getLoc()),
                           "only a pointer or an allocatable can be attached or detached");
    return;
  }
  fir::FirOpBuilder builder = builderBefore(call);
  const mlir::Location loc = call.getLoc();
  // The descriptor's address goes as the data of a descriptor of bytes.
  argument.set(builder.createConvert(
      loc, argument.get().getType(),
      builder.createBox(loc, builder.createConvert(loc, addressType(builder), load.getMemref()))));
}

/// cuBLAS must be told when the scalars of a call are on the device.
void choosePointerMode(Unit &unit, fir::CallOp call) {
  const auto isDeviceScalar = [&](Value argument) {
    return fir::isa_ref_type(argument.getType()) &&
           fir::isa_trivial(fir::unwrapRefType(argument.getType())) &&
           placementOf(unit, argument).onDevice();
  };
  if (llvm::none_of(call.getArgs(), isDeviceScalar) ||
      !isa<fir::RecordType>(call.getArgs().front().getType()))
    return;
  fir::FirOpBuilder builder = builderBefore(call);
  const mlir::Location loc = call.getLoc();
  CallBuilder calls(builder, loc);
  const Value handle = builder.createTemporary(loc, call.getArgs().front().getType());
  fir::StoreOp::create(builder, loc, call.getArgs().front(), handle);
  const Value before =
      calls.call("gw_cublas_swap_pointer_mode", builder.getI32Type(), {handle, calls.int32(1)});
  builder.setInsertionPointAfter(call);
  calls.call("gw_cublas_swap_pointer_mode", builder.getI32Type(), {handle, before});
}

} // namespace

void adaptLibraryCalls(Unit &unit) {
  unit.module.walk([&](fir::CallOp call) {
    const StringRef name = calleeOf(call);
    if (name.starts_with("gw_cuda_mem") || name.starts_with("gw_acc_mem"))
      passPointeeBytes(call);
    else if (name.starts_with("gw_acc_attach") || name.starts_with("gw_acc_detach"))
      passOwnDescriptor(unit, call);
    else if (name.starts_with("cublas"))
      choosePointerMode(unit, call);
  });
}

} // namespace gangway::fortran
