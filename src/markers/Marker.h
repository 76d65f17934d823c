// Finds the markers in a function, with their bodies and the variables that they name.
#pragma once

#include "markers/Directive.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Instructions.h>

namespace gangway {

using Blocks = llvm::SetVector<llvm::BasicBlock *>;

struct Marker {
  llvm::CallInst *call = nullptr;
  Directive directive;
  std::vector<llvm::CallInst *> ends;

  /// Null for an operand that is not given.
  llvm::Value *operator[](Operand operand) const {
    return operand ? call->getArgOperand(operand.index + 1) : nullptr;
  }
  std::vector<llvm::Value *> operator[](const std::vector<Operand> &operands) const;
  /// The variable that `clause` starts from, or null.
  [[nodiscard]] const Variable *variableOf(const Clause &clause) const {
    return clause.variable ? &directive.variables[*clause.variable] : nullptr;
  }
  void erase();
};

bool isMarker(const llvm::Value &value);
/// What the marker `call` says.
Directive directiveOf(const llvm::CallBase &call);

/// The markers that can be reached, each before those in its body. Ends are found through
/// Marker::ends. Unreachable blocks are removed, and a marker that breaks the contract is an
/// internal error.
std::vector<Marker> readMarkers(llvm::Function &function);

/// The blocks between a marker and its Ends, the entry first, split so that they hold nothing else.
/// In a compute construct or a loop, calls lose their exception edges.
Blocks isolateBody(const Marker &marker);

/// Whether two values are one address, computed by the same constant offsets and loads.
bool sameAddress(const llvm::Value *first, const llvm::Value *second);

/// Makes `blocks` use `replacement` wherever they use or compute `address`.
void replaceAddress(const Blocks &blocks, llvm::Value *address, llvm::Value *replacement);

/// The object that `address` lies in, seen through Alias markers and offsets.
llvm::Value *objectOf(llvm::Value *address);

/// Replaces each Alias marker by its operand.
void eraseAliases(llvm::Function &function);

} // namespace gangway
