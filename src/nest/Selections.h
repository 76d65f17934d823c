// Gives one form to each way of keeping the greater or the lesser of two values.
#pragma once

#include <llvm/IR/Function.h>

namespace gangway {

/// Makes `if (wet[i] && a[i] > m) m = a[i]` and its like a selection whose condition only compares
/// the values that it selects from. Any further condition then selects that, or the old value.
void exposeExtrema(llvm::Function &function);

/// What `value` was before it changed its precision.
const llvm::Value *withoutRealCasts(const llvm::Value *value);

} // namespace gangway
