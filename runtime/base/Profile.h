// Collects timed activities for the table that TIME prints at exit, and for TRACE's timeline.
#pragma once

#include "runtime/base/Trace.h"

namespace gangway::runtime {

void profile(const Activity &activity, const char *heading, int thread,
             std::chrono::steady_clock::time_point start,
             std::chrono::steady_clock::time_point end);

} // namespace gangway::runtime
