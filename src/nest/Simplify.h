// Brings a region's IR to the form that the analyses read, whatever the -O level.
#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Function.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

namespace gangway {

/// A new function with the same body as a region's. `copies` gets what each value has become.
llvm::Function *copyRegionFunction(llvm::Function &original, llvm::ValueToValueMapTy &copies);

/// Puts variables in registers and removes what is redundant. Loops keep their shape, and each
/// gets a preheader, one latch and exits of its own.
void simplify(llvm::Function &function);

/// Only gives the loops that form, and fills in the two analyses.
void simplifyLoops(llvm::Function &function, llvm::DominatorTree &dominators,
                   llvm::LoopInfo &cycles);

/// Removes the instructions and branches on which no effect depends, and nothing else.
void removeDeadCode(llvm::Function &function);

/// Merges each block into the one that alone leads to it, and computes no subscript twice.
/// Variables that are no longer used go. Counted loops keep their form.
void tidyStraightCode(llvm::Function &function);

/// Tells SROA that a variable has no value at the start of its lifetime, so that nothing seems to
/// be carried from one iteration to the next.
void forgetAtLifetimeStarts(llvm::Function &function);

/// Makes each path that ends the program, such as a failed assertion, seem to rejoin the code that
/// it left. The loop around it then has one exit. `simplify` would undo this.
void rejoinDeadEnds(llvm::Function &function);

} // namespace gangway
