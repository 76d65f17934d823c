// Finds the streams of a sequential loop: the runs of array elements that it steps through.
//
// A thread keeps a window on each stream in registers, which moves on by one element in each
// iteration. So an element is read once and stored once however often the body names it, and the
// elements that have yet to enter the window can be fetched early.
#pragma once

#include "plan/Plan.h"

namespace gangway {

/// The places of a window from `first` to `last`. In iteration `t`, place `p` holds element `t +
/// p`.
struct Places {
  int first = 0, last = -1;

  [[nodiscard]] bool empty() const { return last < first; }
  [[nodiscard]] bool contains(int place) const { return first <= place && place <= last; }
  void add(int place) {
    *this = empty() ? Places{place, place} : Places{std::min(first, place), std::max(last, place)};
  }
};

struct Stream {
  const Object *object = nullptr;
  Polynomial start; ///< The offset of element 0.
  Polynomial step;  ///< The host has it.
  std::uint64_t bytes = 0;
  llvm::Align alignment;
  int newest = 0; ///< The last place of the window, whose first is 0.
  /// The places that every iteration touches. Only elements that pass through these are known to
  /// exist.
  Places certain{};
  /// If not empty, every iteration stores to just these places, and memory need not have an element
  /// until it leaves the first of them.
  Places deferred{};
  bool isFetched = false; ///< The loop may read an element that it has not stored.
  bool isWritten = false;
};

/// Two runs of elements with one step, which must not share a byte.
struct StreamGap {
  Polynomial distance, step;
  int newest; ///< The greater of theirs, as is `bytes`.
  std::uint64_t bytes;

  bool operator==(const StreamGap &) const = default;
};

/// A sequential loop whose inner loops are short enough to be written out.
struct Sweep {
  /// A load or a store, and the counters of the inner loops around it, outermost first.
  using Instance = std::pair<const llvm::Instruction *, std::vector<std::int64_t>>;
  struct Slot {
    size_t stream;
    int place;
  };

  const CountedLoop *loop = nullptr;
  std::vector<Stream> streams;
  std::map<Instance, Slot> slots; ///< Other accesses go to memory, and meet no stream.
  std::vector<StreamGap> gaps;    ///< For the host to test.
};

/// None unless `loop` has a stream to fetch.
std::optional<Sweep> findSweep(const Variant &variant, const CountedLoop &loop);

} // namespace gangway
