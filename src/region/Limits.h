// Refuses directives and regions so large that compiling them would seem never to end.
//
// Each function returns false after an error. docs/reference/limits.md lists the numbers.
#pragma once

#include "nest/Region.h"
#include "support/Diagnostics.h"

namespace gangway {

bool checkLimits(const Directive &directive, Diagnostics &diagnostics);
/// Of a region that has been outlined.
bool checkLimits(const Region &region, Diagnostics &diagnostics);

} // namespace gangway
