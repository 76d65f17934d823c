// Lets the results of a construct reach the constructs after it without a visit to the host.
//
// Such a result is a future. Kernels read it from device memory, and work out for themselves what
// the host would have made of it, such as a quotient. The host's own arithmetic moves below the
// last of those constructs, where it awaits the future.
#pragma once

#include "region/DataRules.h"
#include "support/Listing.h"

namespace gangway {

/// A compute construct that runs on the synchronous queue, and need not be waited for as it ends.
struct LateConstruct {
  /// Two, if it has a copy with scalars in memory.
  std::vector<Region *> regions;
  /// Every version of those that the host evaluates or launches.
  std::vector<Facts *> versions;
};

/// Sets the `future` and `formula` of captures, moves the host's code, and tells `info` if given.
/// `markers` are all of the function's.
void makeFutures(llvm::ArrayRef<LateConstruct> constructs, llvm::ArrayRef<Marker> markers,
                 Listing *info);

} // namespace gangway
