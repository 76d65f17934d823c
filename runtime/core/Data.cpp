#include "runtime/core/Data.h"

#include "runtime/core/Comparison.h"
#include "runtime/core/Pieces.h"
#include "runtime/core/Transfer.h"

#include <algorithm>
#include <bit>
#include <memory>
#include <utility>

namespace gangway::runtime {
namespace {

enum class Lifetime : std::uint8_t { Structured, Dynamic };

/// The pieces of one directive. They borrow their thread's storage, so a repeated directive
/// allocates nothing, and one that a tool's callback executes meanwhile gets its own.
class Pieces : public std::vector<Piece> {
public:
  explicit Pieces(std::span<gw_data> records) : spare(sparePieces()) {
    swap(spare);
    clear();
    for (gw_data &record : records)
      if (record.base)
        split(record, *this);
  }
  Pieces(const Pieces &) = delete;
  Pieces &operator=(const Pieces &) = delete;
  ~Pieces() { swap(spare); }

private:
  static std::vector<Piece> &sparePieces() {
    // A program's destructors may still need some after the thread's own have freed them.
    thread_local std::vector<Piece> *pieces = nullptr;
    struct Owner {
      ~Owner() { delete std::exchange(pieces, nullptr); }
    };
    if (!pieces) {
      pieces = new std::vector<Piece>;
      thread_local const Owner owner;
    }
    return *pieces;
  }

  std::vector<Piece> &spare;
};

/// The part of a directive's work that is done for one piece.
Operation onBehalfOf(const Piece &piece, const Operation &operation) {
  return {operation.context, operation.queue, operation.site, piece.has(GW_IMPLICIT)};
}

bool creates(gw_action action) {
  return action == GW_COPY || action == GW_COPYIN || action == GW_COPYOUT || action == GW_CREATE;
}

bool copiesIn(gw_action action) { return action == GW_COPY || action == GW_COPYIN; }

bool copiesOut(gw_action action) { return action == GW_COPY || action == GW_COPYOUT; }

/// Whether the piece names bytes, as opposed to being a mere pointer.
bool hasExtent(const Piece &piece) {
  const gw_action action = piece.action();
  return !piece.section.span().empty() && action != GW_LOOKUP && action != GW_ATTACH &&
         action != GW_DETACH && action != GW_USE_DEVICE;
}

// ---- Entry ----

void findPointer(const Operation &operation, Piece &piece) {
  piece.mapping = findPointee(operation, piece);
  const gw_action action = piece.action();
  if (piece.mapping && action == GW_LOOKUP && piece.record->rank == 0 && !piece.has(GW_IF_PRESENT))
    checkSingleSection(operation, piece);
  if (piece.mapping || (action != GW_LOOKUP && action != GW_USE_DEVICE && action != GW_ATTACH))
    return;
  // A pointer to the end of present data must keep its distance from one to the start.
  if (action != GW_USE_DEVICE && !piece.has(GW_MEMBER))
    piece.mapping = operation.context.table.find(piece.base - 1);
  const bool isEmptyArray = piece.record->rank > 0 && piece.section.span().empty();
  if (!piece.mapping && !isEmptyArray && action != GW_ATTACH && !piece.has(GW_IF_PRESENT) &&
      operation.context.kindOf(piece.base) == Memory::Host)
    reportAbsent(operation, piece);
}

void findData(const Operation &operation, Piece &piece) {
  piece.mapping =
      piece.has(GW_IMPLICIT) ? findImplicit(operation, piece) : findWhole(operation, piece);
  piece.isAbsent =
      !piece.mapping && !piece.section.span().empty() && !needsNoMapping(operation, piece);
}

/// Gives absent pieces their mappings. Those that overlap share one. So do the sections of one
/// variable in a structured region, since its kernels have a single address for the variable.
void createAbsent(const Operation &operation, std::vector<Piece> &pieces, Lifetime lifetime) {
  std::vector<Piece *> absent;
  for (Piece &piece : pieces)
    if (piece.isAbsent && creates(piece.action()))
      absent.push_back(&piece);
  for (const Piece *piece : absent)
    if (piece->action() != GW_CREATE)
      checkHostMemory(operation, *piece);
  std::ranges::sort(absent, {}, [](const Piece *piece) { return piece->section.span().begin; });

  const bool isStructured = lifetime == Lifetime::Structured;
  for (auto first = absent.begin(), last = first; first != absent.end(); first = last) {
    Span host = (*first)->section.span();
    for (++last; last != absent.end(); ++last) {
      const Span next = (*last)->section.span();
      const bool isSibling = isStructured && (*last)->base == last[-1]->base &&
                             operation.context.table.overlapping({host.begin, next.end}).empty();
      if (next.begin >= host.end && !isSibling)
        break;
      host.end = std::max(host.end, next.end);
    }
    Mapping &mapping =
        createMapping(onBehalfOf(**first, operation), host, (*first)->base, (*first)->record->name,
                      isStructured ? &operation.queue : nullptr);
    for (Piece *piece : std::span(first, last)) {
      piece->mapping = &mapping;
      mapping.isUpperBound |= piece->has(GW_UPPER_BOUND);
      piece->isFresh = true;
      piece->isAbsent = false;
    }
  }
}

/// An implicit piece may be wider than the mapping that serves it, so it takes no part in copies
/// unless it lies within.
bool liesWithin(const Piece &piece) {
  return piece.mapping && hasExtent(piece) && piece.mapping->host.contains(piece.section.span());
}

void findAll(const Operation &operation, std::vector<Piece> &pieces, Lifetime lifetime) {
  for (const bool implicit : {false, true}) {
    for (Piece &piece : pieces)
      if (piece.has(GW_IMPLICIT) == implicit && piece.action() != GW_DEVICEPTR && hasExtent(piece))
        findData(operation, piece);
    createAbsent(operation, pieces, lifetime);
  }
  for (Piece &piece : pieces) {
    if (piece.action() == GW_DEVICEPTR)
      continue;
    if (!hasExtent(piece)) {
      findPointer(operation, piece);
    } else if (piece.isAbsent) {
      // Another clause of this directive may have put it there.
      findData(operation, piece);
      if (piece.isAbsent && piece.action() == GW_PRESENT && !piece.has(GW_IF_PRESENT))
        reportAbsent(operation, piece);
    }
  }
}

/// An implicit piece that aliases the data of an explicit `copyout` or `create` needs its values.
void markSharersFresh(std::vector<Piece> &pieces) {
  for (Piece &piece : pieces)
    if (liesWithin(piece) && piece.mapping->isUnused())
      piece.isFresh = true;
}

void copyIn(const Operation &operation, const Piece &piece) {
  const char *name = piece.record->name;
  if (piece.isFresh && piece.has(GW_UPPER_BOUND) && copiesOut(piece.action())) {
    const Span span = piece.section.span();
    operation.context.awaitArrivals(span, operation.site);
    const Snapshot &snapshot = piece.mapping->snapshots.emplace_back(
        Snapshot{span.begin, std::vector<char>(span.begin, span.end)});
    copyToDevice(operation, piece.mapping->translate(span.begin), snapshot.bytes.data(),
                 span.bytes(), name);
    return;
  }
  const bool wanted = piece.isTable
                          ? piece.isFresh
                          : copiesIn(piece.action()) && (piece.isFresh || piece.has(GW_ALWAYS_IN));
  if (wanted)
    upload(operation, *piece.mapping, piece.section, name);
}

/// To attach a null pointer is to make its copy null too.
void attachNulls(const Operation &operation, std::span<gw_data> records, Lifetime lifetime) {
  for (const gw_data &record : records) {
    auto *slot = static_cast<char *>(record.slot);
    if (record.base || record.action != GW_ATTACH || !slot)
      continue;
    if (lifetime == Lifetime::Dynamic)
      attach(operation, {slot, slot + record.slot_bytes}, nullptr, record.name);
    else
      detach(operation, slot, true, record.name);
  }
}

void enter(const Operation &operation, std::span<gw_data> records, Pieces &pieces,
           Lifetime lifetime) {
  findAll(operation, pieces, lifetime);
  markSharersFresh(pieces);
  for (const Piece &piece : pieces)
    if (piece.isFresh && piece.has(GW_ZERO))
      zeroOnDevice(operation, piece.mapping->translate(piece.section.span().begin),
                   piece.section.span().bytes());
  for (Piece &piece : pieces) {
    if (liesWithin(piece))
      copyIn(onBehalfOf(piece, operation), piece);
    if (piece.mapping && hasExtent(piece)) {
      ++(lifetime == Lifetime::Structured ? piece.mapping->structured : piece.mapping->dynamic);
      piece.held = piece.mapping->host.begin;
    }
  }
  for (gw_data &record : records)
    record.device = record.base;
  for (Piece &piece : pieces) {
    if (!piece.slot.empty() && piece.action() != GW_USE_DEVICE &&
        (piece.mapping || needsNoMapping(operation, piece)))
      piece.isAttached = attach(operation, piece.slot, piece.device(), piece.record->name);
    // A library may now write there unseen.
    if (piece.mapping && piece.action() == GW_USE_DEVICE)
      markAgreed(operation, *piece.mapping, Section(piece.mapping->host));
    if (piece.isRoot)
      piece.record->device = piece.device();
  }
  attachNulls(operation, records, lifetime);
}

// ---- Exit ----

/// The pieces have their mappings, with the counts lowered.
void leave(const Operation &operation, std::vector<Piece> &pieces) {
  for (const Piece &piece : pieces)
    if (liesWithin(piece) && !piece.isTable && !piece.has(GW_UPPER_BOUND) &&
        copiesOut(piece.action()) && (piece.mapping->isUnused() || piece.has(GW_ALWAYS_OUT)))
      // The program does not know of an implicit copy, so it may not wait for one.
      (piece.has(GW_IMPLICIT) ? download : downloadLater)(
          onBehalfOf(piece, operation), *piece.mapping, piece.section, piece.record->name);
  // After the copies, which skip attached pointers, and only for parents that stay.
  PresentTable &table = operation.context.table;
  for (const Piece &piece : pieces) {
    if (!piece.isAttached)
      continue;
    const Mapping *parent = table.find(piece.slot.begin);
    if (parent && !parent->isUnused())
      detach(operation, piece.slot.begin, piece.has(GW_FINALIZE), piece.record->name);
  }
  for (const Piece &piece : pieces) {
    Mapping *mapping = piece.held ? table.find(piece.held) : nullptr;
    if (mapping && mapping->isUnused())
      removeMapping(onBehalfOf(piece, operation), *mapping);
  }
}

/// What a record with one piece keeps between the two ends of its region.
struct PackedState {
  std::uint64_t held : 63;
  std::uint64_t isAttached : 1;
};

void saveState(std::span<const Piece> pieces) {
  gw_data &record = *pieces.front().record;
  if (isIndirect(record))
    record.state = new std::vector<Piece>(pieces.begin(), pieces.end());
  else
    record.state = std::bit_cast<void *>(
        PackedState{std::bit_cast<std::uint64_t>(pieces[0].held), pieces[0].isAttached});
}

void restoreState(gw_data &record, std::vector<Piece> &pieces) {
  if (isIndirect(record)) {
    const std::unique_ptr<std::vector<Piece>> saved(
        static_cast<std::vector<Piece> *>(record.state));
    pieces.insert(pieces.end(), saved->begin(), saved->end());
  } else {
    const auto state = std::bit_cast<PackedState>(record.state);
    split(record, pieces);
    pieces.back().held = std::bit_cast<char *>(std::uint64_t{state.held});
    pieces.back().isAttached = state.isAttached;
  }
  record.state = nullptr;
}

} // namespace

void mapData(const Operation &operation, std::span<gw_data> records) {
  for (gw_data &record : records)
    record.state = nullptr;
  Pieces pieces(records);
  enter(operation, records, pieces, Lifetime::Structured);
  for (auto first = pieces.begin(), last = first; first != pieces.end(); first = last) {
    last = std::find_if(first + 1, pieces.end(), std::mem_fn(&Piece::isRoot));
    saveState({first, last});
  }
}

void unmapData(const Operation &operation, std::span<gw_data> records) {
  Pieces pieces(std::span<gw_data>{});
  for (gw_data &record : records)
    if (record.state)
      restoreState(record, pieces);
  for (Piece &piece : pieces) {
    piece.mapping = piece.held ? operation.context.table.find(piece.held) : nullptr;
    if (piece.held && (!piece.mapping || piece.mapping->structured == 0))
      fatal(operation.site, format("the device was shut down or reset while '%s' was in use by "
                                   "this region; do that after the region ends",
                                   piece.record->name));
    if (piece.mapping)
      --piece.mapping->structured;
  }
  leave(operation, pieces);
}

void enterData(const Operation &operation, std::span<gw_data> records) {
  Pieces pieces(records);
  enter(operation, records, pieces, Lifetime::Dynamic);
}

void exitData(const Operation &operation, std::span<gw_data> records) {
  Pieces pieces(records);
  for (gw_data &record : records)
    if (!record.base && record.slot)
      detach(operation, static_cast<char *>(record.slot), record.flags & GW_FINALIZE, record.name);
  for (Piece &piece : pieces) {
    piece.isAttached = !piece.slot.empty();
    piece.mapping = hasExtent(piece) ? findWhole(operation, piece) : nullptr;
    // A size of zero stands for all of what the address lies in.
    if (piece.section.span().empty() && piece.action() == GW_DELETE && piece.record->rank == 0)
      piece.mapping = findPointee(operation, piece);
    // Data that only a region holds is left alone, and so is the pointer that leads to it.
    if (piece.mapping && piece.mapping->dynamic == 0 && piece.mapping->origin != Origin::MapData) {
      piece.mapping = nullptr;
      piece.isAttached = false;
    }
  }
  for (Piece &piece : pieces) {
    if (!piece.mapping)
      continue;
    std::int64_t &count = piece.mapping->dynamic;
    count = piece.has(GW_FINALIZE) ? 0 : std::max<std::int64_t>(count - 1, 0);
    piece.held = piece.mapping->host.begin;
  }
  leave(operation, pieces);
}

void updateData(const Operation &operation, std::span<gw_data> records) {
  for (const Piece &piece : Pieces(records)) {
    if (piece.isTable || piece.section.span().empty())
      continue;
    if (const Mapping *mapping = findWhole(operation, piece))
      (piece.action() == GW_UPDATE_SELF ? downloadLater : upload)(
          operation, *mapping, piece.section, piece.record->name);
    else if (!piece.has(GW_IF_PRESENT) && !needsNoMapping(operation, piece))
      reportAbsent(operation, piece);
  }
}

Span extentOf(Context &context, const gw_data &record) {
  const Mapping *mapping = nullptr;
  if (record.state && !isIndirect(record))
    mapping = context.table.find(
        std::bit_cast<char *>(std::uint64_t{std::bit_cast<PackedState>(record.state).held}));
  if (!mapping && record.action != GW_DEVICEPTR)
    mapping = findPointee(context.table, record);
  if (mapping)
    return {mapping->device, mapping->device + mapping->host.bytes()};
  if (const Pool::Block *block = context.pool.find(record.device))
    return {block->address, block->address + block->bytes};
  return {};
}

} // namespace gangway::runtime
