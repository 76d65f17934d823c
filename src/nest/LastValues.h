// Lets a loop run in parallel although a scalar that it assigns is read after it, or has another
// value only in its first iteration.
#pragma once

#include "nest/Nest.h"

namespace gangway {

/// Where every iteration of `loop`, or of a rectangular nest inside it, overwrites a carried
/// value, makes the last iteration alone do so. Any thread's changed value is then the right one.
/// Outer loops must be done first.
void selectLastValues(const Nest &nest, const CountedLoop &loop);

/// Where every iteration of a counted loop ends by resetting a variable to one value, as in
/// `b[i] = sum; sum = 0`, computes it from the counter, so that it is no longer carried. Inner
/// loops must be done first.
void selectFirstValues(llvm::Loop &loop);

/// Whether `choice` is such a select, and takes its new value in just one iteration of `loop`.
bool isLastValueOf(const llvm::Instruction &choice, const CountedLoop &loop);

} // namespace gangway
