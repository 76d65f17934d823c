// Sparse mappings, in which only the elements of some sections are present.
//
// Sections that lie among each other, such as two rows of a Fortran array, share one allocation
// with the host's strides, since a kernel has one address for the array. Each is a Part of it. An
// element is present while any part has it, and is copied as the first comes and the last goes.
// The caller holds the context's lock.
#pragma once

#include "runtime/core/Context.h"
#include "runtime/core/Section.h"

namespace gangway::runtime {

/// Whether that byte of `mapping`, or all or any of `section`, is present in it.
bool holds(const Mapping &mapping, const char *byte);
bool holdsAll(const Mapping &mapping, const Section &section);
bool holdsAny(const Mapping &mapping, const Section &section);

/// The rest take a sparse mapping. These are the elements of `section` that some part has.
Elements presentElements(const Mapping &mapping, const Section &section);
/// Those that only parts with no counts have: they have just come, or are about to go.
Elements uncountedElements(const Mapping &mapping, const Section &section);

/// The key of a part that has all of `elements`. A new one, with no counts, if none has.
std::uintptr_t partFor(Mapping &mapping, Elements elements);
/// Null if there is none.
Part *findPart(Mapping &mapping, std::uintptr_t key);
/// The parts whose counts an `exit data` of `section` lowers.
std::vector<Part *> partsToExit(Mapping &mapping, const Section &section);
/// Drops the parts that have no counts, from a mapping that is still in use.
void dropUnusedParts(const Operation &operation, Mapping &mapping);

/// What a new section asks of the sparse mapping that is to hold it.
struct Tenant {
  Span host;
  std::size_t gap; ///< Its widest, which is how far beyond it a section in its gaps may reach.
  char *base;
  const char *name;
};
/// A sparse mapping that spans the tenant. The mappings that it overlaps become that one, and their
/// data moves if there is no room for the rest. `user` is as for Context::allocate.
Mapping &makeRoom(const Operation &operation, const Tenant &tenant, const Queue *user);

} // namespace gangway::runtime
