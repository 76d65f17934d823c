// Lets a loop run in parallel although a scalar that it assigns is read after it.
#pragma once

#include "nest/Nest.h"

namespace gangway {

/// Where every iteration of `loop`, or of a rectangular nest inside it, overwrites a carried
/// value, makes the last iteration alone do so. Any thread's changed value is then the right one.
/// Outer loops must be done first.
void selectLastValues(const Nest &nest, const CountedLoop &loop);

} // namespace gangway
