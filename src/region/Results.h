// Decides which scalars a region hands back.
#pragma once

#include "nest/Region.h"

namespace gangway {

/// Keeps the Result operations that the standard, or the vendor's reading if `legacy`, asks for and
/// that the host could observe. Each is moved to the first kernel that can store it. It warns where
/// the two readings differ. Needs a simplified function, and leaves one.
void settleResults(Region &region, bool legacy, Diagnostics &diagnostics);

} // namespace gangway
