// Finds and reports the elements in which a device's results and the host's differ, within the
// tolerances of PCAST_COMPARE.
#pragma once

#include "abi/gangway_checks.h"
#include "runtime/core/PresentTable.h"

#include <span>

namespace gangway::runtime {

/// A gw_variable that outlives its record.
struct Variable {
  explicit(false) Variable(const gw_variable &record);

  /// The element that starts `offset` bytes from the base, as the user would write it.
  [[nodiscard]] std::string elementText(std::int64_t offset) const;

  gw_variable record;
  std::vector<gw_subscript> subscripts;
};

class Differences {
public:
  /// One run of bytes. The host's results are at `host` itself.
  struct Results {
    Span host;
    const char *name;
    const char *base; ///< Of the clause that it came from.
    const char *deviceBefore;
    const char *deviceAfter;
    const char *hostBefore; ///< If null, only what the device changed is compared.
  };

  explicit Differences(std::span<const Variable> variables) : variables(variables) {}

  void add(const Results &results);
  /// Warns, once for each site, or ends the program. `staleName` may name a likely cause.
  void report(const gw_site *site, const char *staleName) const;

private:
  [[nodiscard]] const Variable *variableOf(const Results &results) const;

  std::span<const Variable> variables;
  std::vector<std::string> shown; ///< The first elements that differ, with their values.
  std::size_t compared = 0;
  std::size_t differing = 0;
};

} // namespace gangway::runtime
