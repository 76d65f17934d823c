// Follows the pointers that a lambda or a local structure holds.
//
// A plain copy of such an object would take host addresses to the device. Instead, the host reads
// each member that the region only reads, and treats a pointer among them as a variable of its own:
// its data is looked up or inferred, and its accesses are analysed.
// So it does for a vector or a span, wherever that lies, and for the pointers that lead to one.
//
// Where clauses name members that lie within a structure, the device has no copy of the whole. Each
// member that the region uses is then such a variable too.
#pragma once

#include "region/Layouts.h"

namespace gangway {

/// Needs bound captures and a simplified function. It leaves one.
void liftMembers(Region &region);

/// Makes a capture of the pointer at `offset` in the data of `parent`, or of the data from there
/// on.
Capture &addMember(Region &region, const Capture &parent, std::uint64_t offset, bool isEmbedded);

/// Whether it is one structure, or a pointer to some, and no clause here or around names it.
bool isImplicitStructure(const Capture &capture);

} // namespace gangway
