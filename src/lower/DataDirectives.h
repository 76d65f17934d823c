// Lowers the directives that launch nothing.
#pragma once

#include "markers/Marker.h"

namespace gangway {

/// Makes the body see device addresses. It must come before the constructs in that body.
void lowerHostData(Marker &marker, Diagnostics &diagnostics);

/// Lowers a data region or a directive that stands alone.
void lowerDataDirective(Marker &marker);

} // namespace gangway
