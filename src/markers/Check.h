// The checks of -Mbounds, in the form that they keep until the directives are lowered.
//
// A check is a call with no branch and no access to memory, so that a region is analysed as it
// would be without it, and a repeated one is merged with the first:
//
//     call i32 @__gangway_check(i64 failed, ptr format, i64 first, i64 second, i64 third)
//
// If `failed` is not 0 the program ends, with the line of the call and the message that printf
// makes of the rest. The result means nothing.
#pragma once

#include <llvm/IR/Module.h>

namespace gangway {

inline constexpr llvm::StringLiteral checkName = "__gangway_check";

/// Declares the function, if it is not declared, and gives it its attributes.
llvm::Function *declareCheck(llvm::Module &module);

} // namespace gangway
