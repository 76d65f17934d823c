// Finds the arrays whose values nothing can read once a compute construct has ended.
#pragma once

#include "analysis/Facts.h"

namespace gangway {

/// Sets Capture::scratch. `facts` are those of `region`, whose body has left the host function.
void findScratch(Region &region, const Facts &facts);

} // namespace gangway
