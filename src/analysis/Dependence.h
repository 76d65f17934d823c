// Decides whether the iterations of a loop may run in parallel.
#pragma once

#include "analysis/HostValues.h"
#include "analysis/Memory.h"
#include "analysis/Reductions.h"

namespace gangway {

/// The analyses of one region, which hold under any assumption.
struct Facts {
  Facts(const Nest &nest, bool safePointers)
      : nest(nest), memory(nest, polynomials, safePointers), host(nest, polynomials) {}

  const Nest &nest;
  Polynomials polynomials;
  Memory memory;
  HostValues host;
};

/// Two accesses meet in different iterations only if `distance` plus the terms can lie from `low`
/// to `high`; see gw_may_overlap.
struct Meeting {
  struct Term {
    enum class Over : std::uint8_t {
      Counter,
      Difference,        ///< Of two values of the counter.
      NonzeroDifference, ///< Of two that are not the same.
    };
    Polynomial factor;
    const CountedLoop *loop;
    Over over;
    bool operator==(const Term &) const = default;
  };
  std::vector<Term> terms;
  Polynomial distance;
  std::int64_t low = 0, high = 0;
  bool operator==(const Meeting &) const = default;
};

struct Verdict {
  bool parallel = false;
  std::vector<Carried> carried;
  /// What the host must find impossible for the verdict to hold. Only under Assume::Disjoint.
  std::vector<Meeting> tests;
  std::string reason; ///< Why it is not parallel, unless that was asked for.
  std::string advice;
};

Verdict judge(Facts &facts, const CountedLoop &loop, Assume assume);

/// For a loop that is declared independent: two accesses that certainly race, if any are found.
std::optional<std::pair<const Access *, const Access *>> findRace(Facts &facts,
                                                                  const CountedLoop &loop);

} // namespace gangway
