// CUDA Fortran, from HLFIR to the calls of abi/gangway_cuda.h and abi/gangway_simt.h.
//
// Flang lowers device data as if it were the host's, with an attribute on each declaration. These
// steps give it device memory, and turn each access to it in host code into a transfer.
#pragma once

#include "frontend/fortran/ir/Unit.h"

namespace llvm {
class Module;
} // namespace llvm

namespace gangway::fortran {

/// Reports arguments that cannot reach their procedures, and records for the link what other files
/// must agree with. It is for all Fortran, since any file may call CUDA Fortran.
void checkCalls(Unit &unit);

/// Runs the steps below. Afterwards nothing of Flang's cuf dialect is left.
void lowerCuda(Unit &unit);

/// Once regions have listed their variables. Flang's code generation would otherwise call its own
/// CUDA runtime for what has these attributes.
void dropCudaAttributes(Unit &unit);

/// Records kernels and device procedures, and gives them thread indices and shared memory.
void lowerDeviceProcedures(Unit &unit);
/// Lowers the storage of variables, ALLOCATE and DEALLOCATE.
void lowerCudaMemory(Unit &unit);
/// Makes a compute construct of each reduction of a whole device array in host code.
void lowerDeviceReductions(Unit &unit);
/// Lowers assignments to device data in host code, and its use in expressions.
void lowerTransfers(Unit &unit);
/// Completes in LLVM IR what MLIR cannot express.
void finishCuda(Unit &unit, llvm::Module &module);

cuf::ProcAttribute kindOf(mlir::func::FuncOp procedure);
/// The operations that run on the host: all but those of compute constructs and device procedures.
std::vector<mlir::Operation *> hostOperations(Unit &unit);

/// Where the data of a variable, or of a part of one, lives.
struct Placement {
  std::optional<cuf::DataAttribute> attribute; ///< None for ordinary memory.
  std::string name;
  /// Whether the host must not touch it.
  [[nodiscard]] bool onDevice() const {
    return attribute == cuf::DataAttribute::Device || attribute == cuf::DataAttribute::Constant;
  }
};
Placement placementOf(const Unit &unit, mlir::Value variable);
/// Whether it is a derived type that holds, at any depth, a device allocatable.
bool hasDeviceParts(const Unit &unit, mlir::Type type);
/// The gw_cuda_memory that holds such data.
int memoryKindOf(std::optional<cuf::DataAttribute> attribute);

/// The outermost array expression, WHERE or FORALL around `operation`, or else itself.
mlir::Operation *enclosingExpression(mlir::Operation *operation);

/// Calls a C function. Addresses and descriptors go as pointers, and integers as they are.
class CallBuilder {
public:
  CallBuilder(fir::FirOpBuilder &builder, mlir::Location loc) : builder(builder), loc(loc) {}

  mlir::Value call(llvm::StringRef name, mlir::Type result, llvm::ArrayRef<mlir::Value> arguments);
  mlir::Value int32(int value);
  mlir::Value int64(mlir::Value value);
  mlir::Value null();
  mlir::Value text(llvm::StringRef text);
  /// The gw_site of this line.
  mlir::Value site();

private:
  fir::FirOpBuilder &builder;
  mlir::Location loc;
};

/// The `async` of a `!$cuf kernel` loop. A null `stream` is the default one.
mlir::Value queueOfStream(fir::FirOpBuilder &builder, mlir::Location loc, mlir::Value stream);
/// Hands the runtime the sizes in its chevrons, where a null stands for a `*`.
void sizeLoop(fir::FirOpBuilder &builder, mlir::Location loc, llvm::ArrayRef<mlir::Value> blocks,
              llvm::ArrayRef<mlir::Value> threads);

/// `sum(a, stream=s)` and its kin reach us as `sum(a, mask=s /= notAStream)`.
inline constexpr std::string_view notAStream = "7236837521";

} // namespace gangway::fortran
