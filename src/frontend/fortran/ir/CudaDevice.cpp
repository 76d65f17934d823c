// Kernels and device procedures: their records, thread indices and shared memory.
#include "frontend/fortran/ir/Cuda.h"
#include "frontend/fortran/ir/Items.h"
#include "frontend/fortran/ir/Types.h"

#include <flang/Optimizer/Dialect/CUF/CUFOps.h>
#include <flang/Optimizer/Support/InternalNames.h>

using namespace mlir;

namespace gangway::fortran {
namespace {

constexpr int largestCluster = 8;

struct Builtin {
  StringRef symbol, operation;
  int first; ///< Fortran counts threads and blocks from 1.
};
constexpr std::array builtins{
    Builtin{"_QM__fortran_builtinsE__builtin_threadidx", "gw_simt_thread_index", 1},
    Builtin{"_QM__fortran_builtinsE__builtin_blockidx", "gw_simt_block_index", 1},
    Builtin{"_QM__fortran_builtinsE__builtin_blockdim", "gw_simt_block_size", 0},
    Builtin{"_QM__fortran_builtinsE__builtin_griddim", "gw_simt_grid_size", 0},
};

void lowerBuiltin(hlfir::DeclareOp declaration, const Builtin &builtin) {
  fir::FirOpBuilder builder = builderAfter(declaration);
  const mlir::Location loc = declaration.getLoc();
  CallBuilder calls(builder, loc);
  const auto type = cast<fir::RecordType>(fir::unwrapRefType(declaration.getMemref().getType()));
  const Value storage = builder.createTemporary(loc, type);
  declaration.getMemrefMutable().set(storage);
  for (const auto [axis, field] : llvm::enumerate(type.getTypeList())) {
    const Value index = calls.int32(static_cast<int>(axis));
    const Value value = arith::AddIOp::create(
        builder, loc, calls.call(builtin.operation, builder.getI32Type(), {index}),
        calls.int32(builtin.first), arith::IntegerOverflowFlags::nsw);
    const fir::IntOrValue position = builder.getI32IntegerAttr(static_cast<int>(axis));
    fir::StoreOp::create(builder, loc, value,
                         fir::CoordinateOp::create(builder, loc, builder.getRefType(field.second),
                                                   storage, position));
  }
}

void checkGlobal(Unit &unit, hlfir::DeclareOp declaration) {
  auto address = declaration.getMemref().getDefiningOp<fir::AddrOfOp>();
  const std::string symbol = address ? address.getSymbol().getLeafReference().str() : "";
  const auto parts = fir::NameUniquer::deconstruct(symbol);
  if (parts.first != fir::NameUniquer::NameKind::VARIABLE || !parts.second.procs.empty() ||
      parts.second.name.starts_with('.') || unit.residents.contains(symbol) ||
      declaration.getDataAttr().value_or(cuf::DataAttribute::Pinned) != cuf::DataAttribute::Pinned)
    return;
  // Each launch brings along a variable that leads to device arrays.
  if (hasDeviceParts(unit, fir::unwrapRefType(address.getType())))
    return;
  if (unit.options.managedHeap && hlfir::isBoxAddressType(address.getType())) {
    unit.residents[symbol] = Residence::Mirrored;
    return;
  }
  unit.diagnostics.error(unit.locate(declaration->getUsers().begin()->getLoc()),
                         "device code uses the host variable '" + parts.second.name +
                             "'; give it the device, constant or managed attribute, or pass it "
                             "by value");
}

Value staticShared(Unit &unit, cuf::SharedMemoryOp memory) {
  fir::FirOpBuilder builder = builderBefore(memory);
  const mlir::Location loc = memory.getLoc();
  const StringRef symbol = memory.getUniqName().value_or("");
  unit.sharedVariables.insert(symbol.str());
  builder.createGlobal(
      loc, memory.getInType(), symbol, false, false,
      [&](fir::FirOpBuilder &inside) {
        fir::HasValueOp::create(inside, loc, fir::UndefOp::create(inside, loc, memory.getInType()));
      },
      builder.createInternalLinkage());
  return fir::AddrOfOp::create(builder, loc, memory.getType(), builder.getSymbolRefAttr(symbol));
}

/// Assumed-size arrays all start at the launch's shared memory; automatic ones follow each other.
Value dynamicShared(Unit &unit, cuf::SharedMemoryOp memory, bool assumedSize, Value &next) {
  fir::FirOpBuilder builder = builderBefore(memory);
  const mlir::Location loc = memory.getLoc();
  const Type index = builder.getIndexType();
  const Value base =
      CallBuilder(builder, loc).call("gw_simt_dynamic_shared", addressType(builder), {});
  base.getDefiningOp()->setAttr(
      "shared_name", builder.getStringAttr(plainName(memory.getUniqName().value_or(""))));
  if (assumedSize)
    return builder.createConvert(loc, memory.getType(), base);

  auto array = cast<fir::SequenceType>(memory.getInType());
  auto fixedBytes = static_cast<std::int64_t>(bytesOf(unit.module, array.getEleTy()));
  const std::int64_t alignment = std::min<std::int64_t>(fixedBytes & -fixedBytes, 8);
  for (const std::int64_t extent : array.getShape())
    fixedBytes *= extent == fir::SequenceType::getUnknownExtent() ? 1 : extent;
  Value bytes = indexConstant(builder, loc, fixedBytes);
  for (const Value extent : memory.getShape())
    bytes = arith::MulIOp::create(builder, loc, bytes, builder.createConvert(loc, index, extent));
  Value offset = indexConstant(builder, loc, 0);
  if (next)
    offset = arith::AndIOp::create(
        builder, loc,
        arith::AddIOp::create(builder, loc, next, indexConstant(builder, loc, alignment - 1)),
        indexConstant(builder, loc, -alignment));
  next = arith::AddIOp::create(builder, loc, offset, bytes);
  const Type bytesType = builder.getRefType(builder.getVarLenSeqTy(builder.getI8Type()));
  return builder.createConvert(
      loc, memory.getType(),
      fir::CoordinateOp::create(builder, loc, addressType(builder),
                                builder.createConvert(loc, bytesType, base), offset));
}

void lowerShared(Unit &unit, func::FuncOp function) {
  Value next;
  bool anyAssumedSize = false;
  function.walk([&](cuf::SharedMemoryOp memory) {
    const bool assumedSize = llvm::any_of(memory.getShape(), isAssumedSize);
    anyAssumedSize |= assumedSize;
    if (!memory.getTypeparams().empty())
      unit.diagnostics.unsupported(unit.locate(memory.getLoc()),
                                   "a shared string of variable length");
    else if (memory.getShape().empty())
      memory.replaceAllUsesWith(staticShared(unit, memory));
    else
      memory.replaceAllUsesWith(dynamicShared(unit, memory, assumedSize, next));
    if (memory.use_empty())
      memory.erase();
  });
  if (next && anyAssumedSize)
    unit.diagnostics.unsupported(unit.locate(function.getLoc()),
                                 "a procedure with both automatic and assumed-size shared arrays");
}

bool isPassedByAddress(Type type) {
  return !fir::isa_trivial(type) && !isa<fir::RecordType, fir::CharacterType>(type);
}

/// Descriptors and structures with the VALUE attribute arrive by address, in the host's memory.
void markCopiedArgument(Unit &unit, func::FuncOp kernel, hlfir::DeclareOp declaration) {
  Value storage = declaration.getMemref();
  while (storage.getDefiningOp() &&
         (isView(storage.getDefiningOp()) || storage.getDefiningOp<fir::UnboxCharOp>()))
    storage = storage.getDefiningOp()->getOperand(0);
  const auto argument = dyn_cast<BlockArgument>(storage);
  if (!argument || argument.getOwner() != &kernel.front())
    return;
  const Type stored = fir::unwrapRefType(isa<fir::BoxCharType>(argument.getType())
                                             ? declaration.getMemref().getType()
                                             : argument.getType());
  const bool byValue = hasFlag(declaration, fir::FortranVariableFlagsEnum::value);
  if (!isa<fir::BaseBoxType>(stored) && !byValue)
    return;
  const bool copyable = !hasFlag(declaration, fir::FortranVariableFlagsEnum::optional) &&
                        !isa<fir::BoxCharType, fir::ClassType>(stored) &&
                        !hlfir::Entity(declaration.getBase()).isAssumedRank() &&
                        bytesOf(unit.module, stored) != 0;
  if (!copyable)
    unit.diagnostics.unsupported(unit.locate(declaration.getLoc()),
                                 "a kernel argument declared as '" +
                                     plainName(declaration.getUniqName()) + "' is here");
  else
    unit.copiedBytes[kernel.getName().str()][llvm::count_if(
        kernel.getArgumentTypes().take_front(argument.getArgNumber()), isPassedByAddress)] =
        bytesOf(unit.module, stored);
}

void recordKernel(Unit &unit, func::FuncOp function, bool isGridGlobal) {
  SimtKernel &kernel = unit.kernels[function.getName().str()];
  kernel.name = plainName(function.getName());
  kernel.location = unit.locate(function.getLoc());
  BlockNeeds &needs = unit.blockNeeds[function.getName().str()];
  needs.allAtOnce = isGridGlobal;
  if (auto bounds =
          function->getAttrOfType<cuf::LaunchBoundsAttr>(cuf::getLaunchBoundsAttrName())) {
    kernel.maxThreads = bounds.getMaxTPB().getInt();
    needs.perMultiprocessor = bounds.getMinBPM().getInt();
  }
  if (auto sizes = function->getAttrOfType<cuf::ClusterDimsAttr>(cuf::getClusterDimsAttrName())) {
    const std::array given{sizes.getX().getInt(), sizes.getY().getInt(), sizes.getZ().getInt()};
    llvm::copy(given, needs.cluster.begin());
    if (*llvm::min_element(given) < 1 || given[0] * given[1] * given[2] > largestCluster)
      unit.diagnostics.error(kernel.location, "a cluster has from 1 to " + Twine(largestCluster) +
                                                  " blocks; correct cluster_dims");
  }
  function.walk(
      [&](hlfir::DeclareOp declaration) { markCopiedArgument(unit, function, declaration); });
}

void lowerProcedure(Unit &unit, func::FuncOp function, cuf::ProcAttribute kind) {
  using enum cuf::ProcAttribute;
  const std::string symbol = function.getName().str();
  unit.deviceProcedures.insert(symbol);
  if (kind == Device)
    unit.deviceOnly.insert(symbol);
  if (function.isDeclaration())
    return;
  if (kind == Global || kind == GridGlobal)
    recordKernel(unit, function, kind == GridGlobal);
  lowerShared(unit, function);
  function.walk([&](hlfir::DeclareOp declaration) {
    if (declaration->use_empty())
      return;
    const auto *builtin = llvm::find_if(
        builtins, [&](const Builtin &one) { return one.symbol == declaration.getUniqName(); });
    if (builtin != builtins.end())
      lowerBuiltin(declaration, *builtin);
    else if (kind != HostDevice)
      checkGlobal(unit, declaration);
  });
}

} // namespace

void lowerDeviceProcedures(Unit &unit) {
  for (auto function : llvm::to_vector(unit.module.getOps<func::FuncOp>()))
    if (kindOf(function) != cuf::ProcAttribute::Host)
      lowerProcedure(unit, function, kindOf(function));
}

} // namespace gangway::fortran
