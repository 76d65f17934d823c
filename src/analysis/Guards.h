// What is known of a region's integers wherever a block runs.
#pragma once

#include "nest/Nest.h"
#include "nest/Polynomial.h"

namespace gangway {

struct Constraints {
  std::vector<Polynomial> nonzero, atLeastZero;

  void add(const Constraints &other);
  void addRange(const Polynomial &value, std::int64_t low, std::int64_t high);
};

/// From the branches that lead to `block`.
Constraints guardsOf(const Nest &nest, Polynomials &polynomials, const llvm::BasicBlock *block);

/// What holds of the counter of `loop` in each iteration, and of no other number.
Constraints rangeOf(Polynomials &polynomials, const CountedLoop &loop);

/// The guards, and the ranges of the counters around `block`.
Constraints domainOf(const Nest &nest, Polynomials &polynomials, const llvm::BasicBlock *block);

/// Adds what the operation that makes each atom tells of it: a quotient, a remainder, a mask, a
/// minimum or a maximum. An atom that this brings in has no value if it stands for no instruction.
void defineAtoms(Polynomials &polynomials, Constraints &constraints,
                 llvm::ArrayRef<Polynomial> others);

} // namespace gangway
