// Warns where a region will not run as its directives say.
#pragma once

#include "plan/Plan.h"

namespace gangway {

/// Names each race that was proved, and each loop that is declared parallel and runs in order.
void warnAboutLoops(Version &original, const Plan &plan, Diagnostics &diagnostics);

} // namespace gangway
