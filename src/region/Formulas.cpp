#include "region/Formulas.h"

#include "region/Liveness.h"
#include "target/DeviceFlags.h"

#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace gangway {
namespace {

/// Each thread of a kernel works a formula out, so it must be short.
constexpr unsigned longestFormula = 8;

unsigned operationCount(const Formula &formula) {
  unsigned count = formula.kind == Formula::Kind::Operation ? 1 : 0;
  for (const Formula &operand : formula.operands)
    count += operationCount(operand);
  return count;
}

/// The host might contract such an operand with an addition.
bool mayBeProduct(const Formula &formula) {
  if (formula.kind != Formula::Kind::Operation)
    return formula.kind == Formula::Kind::Known && !isa<Constant>(formula.value);
  const auto *operation = cast<Instruction>(formula.value);
  // A division by a power of two becomes a product.
  return operation->getOpcode() == Instruction::FMul ||
         (operation->getOpcode() == Instruction::FDiv && isa<Constant>(operation->getOperand(1))) ||
         (isa<UnaryOperator, CastInst>(operation) && mayBeProduct(formula.operands.front()));
}

/// Whether the host and a device are sure to get the same bits from it.
bool isExact(const Instruction &operation, ArrayRef<Formula> operands) {
  if (!isFloatOrDouble(operation.getType()) || !isa<FPMathOperator>(operation))
    return false;
  FastMathFlags liberties = operation.getFastMathFlags();
  liberties.setAllowContract(false);
  const DeviceFlags device = deviceFlagsOf(*operation.getModule());
  if (liberties.any() || device.fastMath || device.flushes())
    return false;
  if (const auto *call = dyn_cast<IntrinsicInst>(&operation))
    return is_contained({Intrinsic::sqrt, Intrinsic::fabs}, call->getIntrinsicID());
  if (is_contained({Instruction::FAdd, Instruction::FSub}, operation.getOpcode()))
    return none_of(operands, mayBeProduct);
  return isa<UnaryOperator, FPExtInst, FPTruncInst>(operation) ||
         is_contained({Instruction::FMul, Instruction::FDiv}, operation.getOpcode());
}

/// Whether Fortran's rules leave the variable no second name. They do if it is not a target.
bool hasOneName(const Value &address, ArrayRef<Marker> markers) {
  const auto *dummy = dyn_cast<Argument>(&address);
  bool isLone = dummy && dummy->hasNoAliasAttr() && dummy->hasNoCaptureAttr();
  for (const Marker &marker : markers)
    for (const Variable &variable : marker.directive.variables)
      if (marker.directive.isCompute() && marker[variable.address] == &address) {
        if (variable.kind != Variable::Kind::Scalar || variable.optional || variable.onDevice)
          return false;
        isLone |= variable.noAlias && variable.neverCaptured;
      }
  return isLone;
}

} // namespace

bool isFloatOrDouble(const Type *type) { return type->isFloatTy() || type->isDoubleTy(); }

Type *typeOfLoneScalar(const Value &address, const Function &host, ArrayRef<Marker> markers) {
  const auto *global = dyn_cast<GlobalVariable>(&address);
  const bool isLone =
      isa<AllocaInst, GlobalVariable, Argument>(address) && hasOneName(address, markers);
  if (!isLone && !isa<AllocaInst>(address) && !(global && global->hasLocalLinkage()))
    return nullptr;
  Type *type = nullptr;
  for (const Use &use : address.uses()) {
    const auto *user = dyn_cast<Instruction>(use.getUser());
    if (!user)
      return nullptr;
    if ((isLone && user->getFunction() != &host) || user->isLifetimeStartOrEnd() ||
        onlyMarks(*user) ||
        (isLone && isa<CallBase>(user) && !isa<IntrinsicInst>(user) && !isMarker(*user)))
      continue;
    if (getLoadStorePointerOperand(user) != &address || user->isVolatile() || user->isAtomic() ||
        (type && type != getLoadStoreType(user)))
      return nullptr;
    type = getLoadStoreType(user);
  }
  const bool fits =
      type && (isFloatOrDouble(type) || (type->isIntegerTy() && type->getIntegerBitWidth() <= 64));
  return fits ? type : nullptr;
}

bool suitsKernels(const Formula &operation) {
  return isExact(*cast<Instruction>(operation.value), operation.operands) &&
         operationCount(operation) <= longestFormula;
}

} // namespace gangway
