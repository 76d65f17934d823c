// What directives tell the keeper of a thread's deferred wait. See abi/gangway_waits.h.
#pragma once

#include "abi/gangway_abi.h"

#include <span>

namespace gangway::runtime {

/// A directive has chosen its device and queue. If the wait is owed for another, it is done now.
void takeOverWait(const gw_construct *construct);

/// A compute construct has mapped `records`. The caller holds the context's lock.
void noteMapped(const gw_construct *construct, std::span<const gw_data> records);

/// A directive has ended, with its wait if it has one. Its launches start, and the thread owes
/// nothing.
void endDebt(const gw_construct *construct);

/// What gw_end does, apart from that.
void finish(gw_construct *construct);

} // namespace gangway::runtime
