// The statements that `atomic` may cover (OpenACC 3.4, section 2.12).
#pragma once

#include "frontend/c/Marker.h"

namespace gangway::c {

/// Returns `body` with every access to its atomic variable made through a marker like `header`.
/// Reports a statement that has none of the forms that the directive allows.
clang::Stmt *markAtomicAccesses(clang::Stmt *body, const Pragma &pragma, const Directive &header,
                                const Translation &translation);

} // namespace gangway::c
