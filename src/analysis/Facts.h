// The analyses of one nest, which hold under any assumption.
#pragma once

#include "analysis/HostValues.h"
#include "analysis/Memory.h"

namespace gangway {

struct Facts {
  Facts(const Nest &nest, bool safePointers)
      : nest(nest), memory(nest, polynomials, safePointers), host(nest, polynomials) {}

  const Nest &nest;
  Polynomials polynomials;
  Memory memory;
  HostValues host;

  /// How the user's word on a loop is disproved.
  struct Doubt {
    std::set<std::string> arrays; ///< Those on which it races, by name.
    /// It races only for some sizes. The host tests for them, however unlikely it is to pass.
    bool isTested = false;
  };
  /// By a loop's directive and place, so that rewritten versions of the nest can keep them.
  std::map<std::pair<const LoopDirective *, unsigned>, Doubt> doubts;
  /// Whether the gangs of a `parallel` construct race, so that it gets its serial meaning.
  bool gangsRace = false;

  [[nodiscard]] const Doubt *doubtOf(const CountedLoop &loop) const {
    const auto found = doubts.find({loop.directive, loop.place});
    return found == doubts.end() ? nullptr : &found->second;
  }
  [[nodiscard]] bool races(const CountedLoop &loop, const std::string &name) const {
    return doubtOf(loop) && doubtOf(loop)->arrays.contains(name);
  }
  /// Whether `loop` is declared independent, and nothing disproves that.
  [[nodiscard]] bool isTrusted(const CountedLoop &loop) const {
    return nest.isDeclaredIndependent(loop) && !doubtOf(loop);
  }
};

} // namespace gangway
