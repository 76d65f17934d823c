// Prints what the analyses have found in a nest, for --print-after and for tests.
#pragma once

#include "analysis/Dependence.h"

namespace gangway {

/// Each loop with its verdict, what it carries and its accesses. An offset is in bytes, and names
/// a loop's counter by its line, as `i12`.
void printAnalysis(llvm::raw_ostream &out, const Facts &facts,
                   const std::map<const CountedLoop *, Verdict> &verdicts);

} // namespace gangway
