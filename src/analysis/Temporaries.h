// Array temporaries: those that Fortran's assignments allocate, and those that rewrites add.
#pragma once

#include "analysis/Memory.h"

namespace gangway {

/// Makes an alloca of each block that the region allocates and frees itself, if the host can
/// compute its size. The runtime then provides it, and kernels can share it.
void replaceHeapTemporaries(const Nest &nest);

/// An array of which all gangs have the same copy. A region that has one is split into kernels.
llvm::AllocaInst *createSharedTemporary(llvm::IRBuilderBase &builder, llvm::Type *element,
                                        llvm::Value *count, const llvm::Twine &name);
bool isSharedTemporary(const Object &object);

} // namespace gangway
