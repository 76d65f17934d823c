// Which host bytes have a copy on one device, and which pointers among them are attached.
//
// The table only keeps records: it never touches the device. The caller holds the context's lock.
#pragma once

#include "abi/gangway_abi.h"

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <memory_resource>
#include <ranges>
#include <string>
#include <vector>

namespace gangway::runtime {

/// The addresses [begin, end).
struct Span {
  char *begin = nullptr;
  char *end = nullptr;

  [[nodiscard]] std::size_t bytes() const { return end - begin; }
  [[nodiscard]] bool empty() const { return begin == end; }
  [[nodiscard]] bool contains(const void *address) const {
    return begin <= address && address < end;
  }
  [[nodiscard]] bool contains(Span other) const { return begin <= other.begin && other.end <= end; }
  [[nodiscard]] bool overlaps(Span other) const { return begin < other.end && other.begin < end; }
};

enum class Origin : std::uint8_t {
  Clause,   ///< It ends when both of its counts reach zero.
  MapData,  ///< The program owns the device memory, and ends it with acc_unmap_data.
  Resident, ///< A declared global, which never ends.
};

/// Host bytes as they were copied in, to tell later which of them the device changed.
struct Snapshot {
  char *host;
  std::vector<char> bytes;
};

struct Mapping {
  Span host;
  char *device = nullptr; ///< Of host.begin.
  char *block = nullptr;  ///< From the pool, or null.
  char *base = nullptr;   ///< That of the clause; it may lie outside `host`.
  const char *name = nullptr;
  const gw_site *site = nullptr;
  Origin origin = Origin::Clause;
  std::int64_t structured = 0;
  std::int64_t dynamic = 0;
  std::vector<Snapshot> snapshots{};
  bool isUpperBound = false; ///< It may reach beyond its variable.
  /// For a Comparison: the host's bytes, as they were when the device's were last no older.
  mutable std::vector<char> agreed{};

  [[nodiscard]] char *translate(const void *address) const {
    return device + (static_cast<const char *>(address) - host.begin);
  }
  [[nodiscard]] bool isUnused() const {
    return origin == Origin::Clause && structured == 0 && dynamic == 0;
  }
};

struct Attachment {
  std::int64_t count = 0;
  std::string bytes; ///< What the device's copy of the pointer or descriptor holds.
};

class PresentTable {
  static constexpr auto asMappings =
      std::views::transform([](const auto &entry) -> Mapping & { return *entry.second; });

public:
  /// `mapping` overlaps no other.
  Mapping &insert(Mapping mapping);
  /// Also forgets the attachments inside it. `site` is remembered for messages.
  void erase(const Mapping &mapping, const gw_site *site);
  void clear();

  /// The mapping that holds a byte, or null.
  Mapping *find(const void *address);
  /// The mapping that a pointer refers to: one whose clause had it as its base, or that holds it.
  Mapping *findPointee(const void *pointer);
  Mapping *findByDevice(const void *address);
  /// The mappings that share a byte with `span`, in order.
  auto overlapping(Span span) {
    return std::ranges::subrange(firstEndingAfter(span.begin), mappings.lower_bound(span.end)) |
           asMappings;
  }
  /// The mappings whose clauses had `base`, and that do not hold it.
  auto sectionsBeside(const char *base) {
    const auto [first, last] = outsideBases.equal_range(base);
    return std::ranges::subrange(first, last) | std::views::values;
  }
  [[nodiscard]] auto all() const { return mappings | asMappings; }

  /// Notes for a message about `span` being absent: who removed it, if that is still known.
  [[nodiscard]] std::string history(Span span) const;

  /// By the host address of the pointer.
  std::map<char *, Attachment> attachments;

private:
  using Mappings = std::pmr::map<const char *, std::unique_ptr<Mapping>>;
  struct Removal {
    Span host;
    const char *name;
    const gw_site *site;
  };

  Mappings::iterator firstEndingAfter(const char *address);

  /// A search of a large table waits for memory at each node, so nodes are small and lie together.
  std::pmr::unsynchronized_pool_resource nodes;
  Mappings mappings{&nodes};
  std::multimap<const char *, Mapping *> outsideBases; ///< Those whose base is not in them.
  std::deque<Removal> removals;
};

} // namespace gangway::runtime
