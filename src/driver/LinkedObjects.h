// The object files that a link has read.
#pragma once

#include <llvm/Object/ObjectFile.h>

namespace gangway::driver {

using ObjectVisitor = llvm::function_ref<void(const llvm::object::ObjectFile &, llvm::StringRef)>;

/// Visits, with its name, each object, archive member and shared library in the linker's `trace`.
void forEachLinkedObject(llvm::StringRef trace, ObjectVisitor visit);

} // namespace gangway::driver
