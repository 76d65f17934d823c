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

} // namespace gangway::fortran
