// The sizes and layouts of Fortran's types, and small aids for building FIR.
#pragma once

#include "markers/Directive.h"

#include <flang/Optimizer/Builder/FIRBuilder.h>
#include <flang/Optimizer/Builder/HLFIRTools.h>
#include <flang/Optimizer/HLFIR/HLFIROps.h>

namespace gangway::fortran {

fir::FirOpBuilder builderBefore(mlir::Operation *operation);
fir::FirOpBuilder builderAfter(mlir::Operation *operation);

/// Whether the operation only yields a part, a view or the target of its first operand.
bool isView(mlir::Operation *operation);
mlir::Value withoutConversions(mlir::Value value);
/// Whether two values are computed by the same operations from the same variables.
bool sameExpression(mlir::Value left, mlir::Value right);
/// Computes `value` again at the builder, repeating the operations that `isCopied`.
mlir::Value copyComputation(mlir::OpBuilder &builder, mlir::Value value, mlir::IRMapping &copies,
                            llvm::function_ref<bool(mlir::Operation *)> isCopied);
/// The lower bound and the extent of a dimension of the array that `reference` subscripts.
std::pair<mlir::Value, mlir::Value> boundsOf(fir::FirOpBuilder &builder,
                                             hlfir::DesignateOp reference, unsigned dimension);
bool isAssumedSize(mlir::Value extent);
/// Whether the variable has any of `flags`.
bool hasFlag(hlfir::DeclareOp declaration, fir::FortranVariableFlagsEnum flags);
/// Empty for an indirect call.
llvm::StringRef calleeOf(fir::CallOp call);

/// The type that stands for `void *`.
mlir::Type addressType(mlir::OpBuilder &builder);
mlir::Value indexConstant(fir::FirOpBuilder &builder, mlir::Location loc, std::int64_t value);

/// The bytes that a value of `type` takes in memory, or 0 if that is not a constant. For a box,
/// those of the descriptor.
std::uint64_t bytesOf(mlir::ModuleOp module, mlir::Type type);
ElementType elementTypeOf(mlir::ModuleOp module, mlir::Type type);
/// The numbers and logicals that `type` is made of; nothing if it holds anything else.
std::optional<std::vector<Clause::Field>> fieldsOf(mlir::ModuleOp module, mlir::Type type);

/// Adds to the directive's layouts that of the elements of `type`, if they hold addresses.
LayoutRef layoutOf(mlir::ModuleOp module, mlir::Type type, Directive &directive);

/// The size of one element of a variable, as an index.
mlir::Value elementBytesOf(fir::FirOpBuilder &builder, mlir::Location loc, hlfir::Entity variable);

/// Declares the function too, if it is not yet.
fir::CallOp callNamed(fir::FirOpBuilder &builder, mlir::Location loc, llvm::StringRef name,
                      mlir::ValueRange arguments, mlir::TypeRange results = {});

} // namespace gangway::fortran
