// Has the host read the bounds of loops that lie in data, such as `g%nx`, `n(level)` or `this->n`.
//
// The region is then planned as if they were scalars: with a grid of its own shape, with tiles, and
// with the sections that it touches. If the data is present, reading it costs a wait for the
// device. So an `async` construct and a single loop keep their loads, unless a section or the
// proof that a loop is parallel depends on them.
#pragma once

#include "region/Changes.h"

namespace gangway {

/// Needs bound captures and a simplified function. It leaves one.
void liftLoopBounds(Region &region, TrustedCalls &trusted);

} // namespace gangway
