// Scalars that a construct may also reach through a pointer, a reference or an equivalence.
//
// A scalar is held in a register, where a store by another name would not reach it. So a construct
// with such scalars is compiled a second time, with them in memory. Before it maps anything, the
// host compares their addresses with where the accesses can go, and picks one of the two. The same
// goes for the bounds of loops that the host reads from data (LoadedBounds.h).
#pragma once

#include "analysis/Facts.h"

namespace gangway {

/// A copy of `region`, whose captures are not yet bound. The caller erases its function.
std::unique_ptr<Region> copyForAliases(const Region &region);

/// The captures that the languages' rules do not keep apart from the accesses, or from each other.
std::vector<const Capture *> findAliasedScalars(const Facts &facts);

/// Marks those scalars of `region` in `copy`, which came from copyForAliases.
void keepInMemory(const Region &region, llvm::ArrayRef<const Capture *> scalars, Region &copy);

/// Whether the languages' rules let the two share bytes, one of which the region changes.
bool mayConflict(const Capture &scalar, const Capture &other);
bool mayConflict(const Capture &scalar, const Access &access);

} // namespace gangway
