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

  /// Where the user's word is disproved: the arrays on which a directive's loop races, by name.
  /// Rewritten versions of the nest keep these.
  std::map<std::pair<const LoopDirective *, unsigned>, std::set<std::string>> racing;
  /// Those loops that race only if they are long. The host tests that, however unlikely to pass.
  std::set<std::pair<const LoopDirective *, unsigned>> testedLoops;
  /// Whether the gangs of a `parallel` construct race, so that it gets its serial meaning.
  bool gangsRace = false;

  [[nodiscard]] bool races(const CountedLoop &loop, const std::string &name) const {
    const auto found = racing.find({loop.directive, loop.place});
    return found != racing.end() && found->second.contains(name);
  }
  /// Whether `loop` is declared independent, and nothing disproves that.
  [[nodiscard]] bool isTrusted(const CountedLoop &loop) const {
    return nest.isDeclaredIndependent(loop) && !racing.contains({loop.directive, loop.place});
  }
};

} // namespace gangway
