// The shape of the code that a directive covers: its loops, and the jumps across its edge.
#pragma once

#include "frontend/c/Placeholder.h"

namespace gangway::c {

/// `statement` without the attributes or the braces that only wrap it.
clang::Stmt *unwrap(clang::Stmt *statement);

/// The body of a `for` statement of either kind, or null for any other statement.
clang::Stmt *bodyOfFor(clang::Stmt *statement);

/// The only `for` statement directly in the body of `loop`, or null.
clang::Stmt *innerLoopOf(clang::Stmt *loop);

/// A use of each variable that `loop` steps and that is declared outside it.
llvm::SmallVector<clang::Expr *> outerCountersOf(clang::Stmt *loop);

/// A statement within `region` that jumps out of it, or null.
const clang::Stmt *findExit(const clang::Stmt *region);

/// A `break` that ends the `for` statement `loop`, or null.
const clang::Stmt *findBreak(clang::Stmt *loop);

/// A label within `region` that is reached from elsewhere in `function`, or null.
const clang::Stmt *findEntry(const clang::Stmt *region, const clang::Stmt *function);

/// The keyword of a statement that findExit returned.
const char *keywordOf(const clang::Stmt *exit);

} // namespace gangway::c
