// Shortens the initial values of static arrays.
#include "frontend/fortran/ir/Steps.h"

#include <mlir/IR/Matchers.h>

using namespace mlir;

namespace gangway::fortran {
namespace {

/// Flang starts an array undefined, and then sets each element once.
void dropZerosAfter(fir::UndefOp start) {
  SmallVector<Operation *> runs;
  for (Value array = start; array.hasOneUse();) {
    Operation *next = *array.user_begin();
    if (!isa<fir::InsertValueOp, fir::InsertOnRangeOp>(next) || next->getOperand(0) != array)
      break;
    if (const Value element = next->getOperand(1);
        matchPattern(element, m_Zero()) || matchPattern(element, m_PosZeroFloat()))
      runs.push_back(next);
    array = next->getResult(0);
  }
  if (runs.empty())
    return;
  for (Operation *run : runs) {
    run->getResult(0).replaceAllUsesWith(run->getOperand(0));
    run->erase();
  }
  OpBuilder builder(start);
  start->replaceAllUsesWith(fir::ZeroOp::create(builder, start.getLoc(), start.getType()));
}

} // namespace

void dropInitialZeros(Unit &unit) {
  for (auto global : unit.module.getOps<fir::GlobalOp>())
    for (fir::UndefOp start : llvm::to_vector(global.getRegion().getOps<fir::UndefOp>()))
      if (isa<fir::SequenceType>(start.getType()))
        dropZerosAfter(start);
}

} // namespace gangway::fortran
