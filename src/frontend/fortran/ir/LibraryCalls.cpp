// The calls to the `openacc` and `cudafor` modules whose arguments no interface can describe.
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

} // namespace

void adaptLibraryCalls(Unit &unit) {
  unit.module.walk([&](fir::CallOp call) {
    const StringRef name = calleeOf(call);
    if (name.starts_with("gw_cuda_mem") || name.starts_with("gw_acc_mem"))
      passPointeeBytes(call);
    else if (name.starts_with("gw_acc_attach") || name.starts_with("gw_acc_detach"))
      passOwnDescriptor(unit, call);
  });
}

} // namespace gangway::fortran
