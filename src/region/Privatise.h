// Carries out the private and reduction clauses, and turns Loop markers into tags on their loops.
#pragma once

#include "nest/Region.h"

namespace gangway {

/// Prepares a loop that is to run in a kernel, and erases its marker. Outer loops must come first.
/// `orphan` is the routine that holds the loop, unless a compute construct does.
/// With `keepsIndex`, the loop's variable has its last value afterwards, and not its old one.
void prepareLoop(Marker &marker, const llvm::Function *orphan, bool keepsIndex,
                 DirectiveTables &tables, Diagnostics &diagnostics);

/// Prepares a loop that one thread will run in order, and erases its marker.
void prepareSerialLoop(Marker &marker, DirectiveTables &tables, Diagnostics &diagnostics);

/// Carries out the construct's `private` clauses, and those of its reductions that are in memory.
void prepareConstruct(const Marker &marker, DirectiveTables &tables, Diagnostics &diagnostics);

/// Whether a reduction is of one scalar that can stay in registers.
bool isScalarReduction(const Marker &marker, const Clause &clause);

} // namespace gangway
