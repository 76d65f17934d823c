// Finds the variables of a compute construct, and which of them it shares with the host.
#pragma once

#include "region/Liveness.h"

namespace gangway {

/// What the rest of the function says about a compute construct.
struct Surroundings {
  std::vector<const Marker *> dataRegions; ///< Those around it, the innermost last.
  std::vector<llvm::Value *> indices;      ///< The variables of its marked loops.
  std::vector<llvm::Value *> reduced;      ///< What its outermost marked loops reduce.
  std::vector<ScalarUse> uses;             ///< For each of its variables.
};

/// Makes a capture for each listed variable, from the clauses and the standard's rules.
void listCaptures(Region &region, const Surroundings &surroundings);

/// Simplifies the function of a region that has been outlined, and adds the captures that only its
/// routines name.
void completeCaptures(Region &region);

} // namespace gangway
