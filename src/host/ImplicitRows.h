// Infers `a[0:n][0:m]` for a table of pointers to rows, such as a `double **`, that is in no
// clause.
#pragma once

#include "host/Spans.h"

namespace gangway {

/// Records for the table `capture` and for the parts of its rows that the region touches; or none
/// if those are not certain. They select nothing if the device has the table, whose rows are then
/// the program's business.
std::vector<DataRecord> recordsOfRows(llvm::IRBuilderBase &builder, Facts &facts,
                                      HostEvaluator &host, const Capture &capture);

} // namespace gangway
