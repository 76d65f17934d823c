// The host functions that settle deferred waits. See abi/gangway_waits.h.
#pragma once

#include "abi/gangway_waits.h"

namespace gangway::runtime {

void addCode(const gw_code_list &list);
void removeCode(const gw_code_list &list);
bool isListed(const void *code);

/// Counts a thread that starts, or ceases, to be one that may owe a wait.
void countDebtor(int change);

} // namespace gangway::runtime
