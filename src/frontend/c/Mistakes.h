// Lets through one of Clang's messages for each mistake, and gives some of them a remedy.
#pragma once

#include <clang/Basic/Diagnostic.h>

namespace gangway::c {

/// Goes in front of the engine's printer, and takes over its limit on errors.
void reportEachMistakeOnce(clang::DiagnosticsEngine &engine);

} // namespace gangway::c
