// Writes an inferred section in the user's own names.
#pragma once

#include "plan/DataPlan.h"

namespace gangway {

/// Such as `in[:count]` or `u(:,:)`. Where the bounds have no short form, it is the name alone.
std::string sectionText(Facts &facts, const ImplicitData &data);

} // namespace gangway
