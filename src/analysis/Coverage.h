// Whether memory has certainly been written by the time that it is used.
#pragma once

#include "analysis/Facts.h"

namespace gangway {

/// Whether `writes`, which are in `scope`, have set every byte that `access` may touch, earlier in
/// the same iteration. A null `scope` is the region. `bytes` is the size of the object, or 0.
bool isCovered(Facts &facts, const Access &access, llvm::ArrayRef<const Access *> writes,
               const CountedLoop *scope, std::uint64_t bytes);

/// The first and the limit of the offsets that `access` touches in one iteration of `scope`.
std::optional<std::pair<Polynomial, Polynomial>> extentOf(Facts &facts, const Access &access,
                                                          const CountedLoop *scope);

/// Whether `access` happens for all values of the counters inside `scope`.
bool alwaysHappens(const Nest &nest, const Access &access, const CountedLoop *scope);

} // namespace gangway
