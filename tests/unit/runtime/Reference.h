// OpenACC's data rules for one device, written from sections 2.6 and 2.7 of the standard.
// Everything takes effect at once: there are no queues.
//
// Memory is arrays of cells. A cell's value is unknown where the standard leaves it undefined.
#pragma once

#include "abi/gangway_abi.h"

#include <array>
#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <span>
#include <vector>

namespace reference {

/// A device address is a number like any other.
struct Value {
  enum Kind : std::uint8_t { Unknown, Number, HostPointer };
  Kind kind = Unknown;
  std::uint64_t number = 0;
  int array = 0;
  int cell = 0;

  bool operator==(const Value &) const = default;
};

inline constexpr int cellCount = 8;
using Cells = std::array<Value, cellCount>;

struct Section {
  int array = 0;
  int first = 0;
  int count = 1;

  [[nodiscard]] int end() const { return first + count; }
  bool operator==(const Section &) const = default;
};

struct Clause {
  gw_action action = GW_COPY;
  int flags = 0;
  Section section; ///< Unused by `attach` and `detach`.
  int stride = 1;  ///< Only in an update.
  /// The cell of the pointer through which the section is named, as in `s.p[0:n]`.
  std::optional<Section> pointer;
  /// What a region did at its start, and so must undo at its end.
  bool isCounted = false, isAttached = false;
};

/// A section's copy on the device.
struct Copy {
  Section section;
  std::uint64_t serial = 0;
  bool isMapped = false; ///< By acc_map_data.
  int structured = 0;
  int dynamic = 0;
  Cells cells{};
  std::array<int, cellCount> attachments{};
};

class Device {
public:
  /// Gives the device address of a cell that is present, which the standard leaves open.
  using Locator = std::function<std::uint64_t(Section)>;
  Device(std::vector<Cells> &host, Locator locate) : host(host), locate(std::move(locate)) {}

  /// The copy that holds all of `section`, or null.
  Copy *find(Section section);
  [[nodiscard]] bool isAbsent(Section section) const;

  /// The start of a region, or `enter data`. No section may be partly present.
  void enter(std::span<Clause> clauses, bool isRegion);
  /// The end of a region, or `exit data`.
  void leave(std::span<const Clause> clauses, bool isRegion);
  void update(const Clause &clause);
  void map(Section section);
  void unmap(Section section);

  std::deque<Copy> copies;

private:
  Copy &allocate(Section section);
  void transfer(const Clause &clause, bool isIn);
  bool attach(Section pointer);
  void detach(Section pointer, bool isImmediate);

  std::vector<Cells> &host;
  Locator locate;
  std::uint64_t allocations = 0;
};

} // namespace reference
