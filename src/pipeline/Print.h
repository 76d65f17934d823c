// What --print-after shows for each kind of stage.
#pragma once

#include "pipeline/Stages.h"

namespace gangway::print {

/// IR, with each marker spelt out in comments above it.
void module(llvm::raw_ostream &out, const ModuleJob &job);
void function(llvm::raw_ostream &out, const FunctionJob &job);
void body(llvm::raw_ostream &out, const RegionJob &job);

void analysis(llvm::raw_ostream &out, const RegionJob &job);
/// The last version of the nest, with its analysis.
void rewritten(llvm::raw_ostream &out, const RegionJob &job);
void data(llvm::raw_ostream &out, const RegionJob &job);
void kernels(llvm::raw_ostream &out, const RegionJob &job);
void aliases(llvm::raw_ostream &out, const RegionJob &job);
void regions(llvm::raw_ostream &out, const FunctionJob &job);
void steps(llvm::raw_ostream &out, const FunctionJob &job);
void allSteps(llvm::raw_ostream &out, const ModuleJob &job);

} // namespace gangway::print
