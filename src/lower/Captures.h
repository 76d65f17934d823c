// Decides how each variable of a compute construct reaches its kernels.
#pragma once

#include "lower/Liveness.h"
#include "lower/Pipeline.h"

namespace gangway {

/// What the rest of the function says about a compute construct.
struct Surroundings {
  std::vector<const Marker *> dataRegions; ///< Those around it, the innermost last.
  std::vector<llvm::Value *> indices;      ///< The variables of its marked loops.
  std::vector<llvm::Value *> reduced;      ///< What its outermost marked loops reduce.
  std::vector<ScalarUse> uses;             ///< For each of its variables.
};

/// The `default` clause that applies.
Directive::Default defaultOf(const Marker &marker, const Surroundings &surroundings);

/// Makes a capture for each listed variable, from the clauses and the standard's rules.
void listCaptures(Region &region, const Surroundings &surroundings);

/// Simplifies the function of a region that has been outlined, and adds the captures that only its
/// routines name.
void completeCaptures(Region &region);

/// Replaces each Input of kind Variable. Afterwards scalars, pointers and descriptors are in
/// registers wherever they can be, declared reductions are webs, each scalar that the host needs
/// back has a Result, and the function is simplified.
void bindCaptures(Region &region, const LowerOptions &options, Diagnostics &diagnostics);

} // namespace gangway
