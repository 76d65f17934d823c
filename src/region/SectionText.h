// Writes an inferred section in the user's own names.
#pragma once

#include "region/DataRules.h"

namespace gangway {

/// Such as `in[:count]` or `u(:,:)`. Where the bounds have no short form, it is the name alone.
std::string sectionText(Facts &facts, const DataDecision &data);

} // namespace gangway
