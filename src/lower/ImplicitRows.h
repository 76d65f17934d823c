// Infers `a[0:n][0:m]` for a table of pointers to rows, such as a `double **`, that is in no
// clause.
#pragma once

#include "lower/Spans.h"

namespace gangway {

/// A record for the table `capture` and for the part of each row that the region touches; or none
/// if that is not certain. It selects nothing if the device has the table, whose rows are then the
/// program's business.
std::optional<DataRecord> recordOfRows(llvm::IRBuilderBase &builder, Facts &facts,
                                       Construct &construct, HostEvaluator &host,
                                       const Capture &capture);

} // namespace gangway
