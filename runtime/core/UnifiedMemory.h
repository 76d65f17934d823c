// The runtime's part of OpenMP's `requires unified_shared_memory`; src/region/UnifiedMemory.h has
// the rest. The heap is managed, and any other data is on the device only during a construct.
#pragma once

#include "abi/gangway_image.h"
#include "runtime/core/Context.h"

#include <span>

namespace gangway::runtime {

/// Some file of the program has that directive.
inline std::atomic<bool> isMemoryUnified = false;

/// A declared global is then one variable, as any other is.
inline std::int64_t residenceOf(const gw_image_global &global) {
  return isMemoryUnified && global.residence != GW_MIRRORED ? GW_UNDECLARED : global.residence;
}

/// Before a compute construct maps `records`. Two threads must not share a copy, since the first to
/// end would get nothing back. So if any needs one, this waits for the other threads' constructs
/// that do. It takes the context's lock itself.
void takeTurnToCopy(Context &context, std::span<const gw_data> records);
/// The construct has ended, whether or not it took a turn.
void endTurnToCopy();

/// Whether other threads of OpenMP may write to the host's bytes of `mapping` during a construct.
bool isSharedWithThreads(const Mapping &mapping);

/// Ends the program if an OpenMP data directive has made a copy that outlasts a construct.
void refuseLastingCopies(const Operation &operation, std::span<const gw_data> records);

} // namespace gangway::runtime
