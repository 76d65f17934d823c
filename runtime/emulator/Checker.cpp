#include "runtime/emulator/Checker.h"

#include "runtime/emulator/Block.h"

#include <set>

namespace gangway::runtime::emulator {
namespace {

void warnOfPoison(const gw_site *site, const char *name, const char *storage) {
  const gw_site *origin = machine().copies.originOf(storage);
  static auto &warned = *new std::set<const gw_site *>;
  if (warned.insert(site).second)
    warn(site,
         format("kernel '%s' reads a value of '%s' that was never written; use copyin or copy "
                "in place of create or copyout, or set it first",
                running.launch->kernel->name, name),
         origin ? note(origin, "it is put on the device here") : "");
}

} // namespace

void Checker::startBlock() {
  sharedCells.clear();
  fenced.push_back(false);
  blocks.push_back(std::to_array(gw_emu_here.block_index));
  hasPolled = false;
}

bool Checker::conflicts(const Access &earlier, const Access &now) const {
  if (!earlier.site || (fenced[earlier.block] && hasPolled))
    return false;
  if (earlier.block != now.block)
    return true;
  const bool sharesWarp = earlier.thread / card::warpSize == now.thread / card::warpSize;
  return earlier.thread != now.thread && earlier.barriers == now.barriers &&
         (!sharesWarp || earlier.warpOperations == now.warpOperations);
}

void Checker::report(const gw_site *site, const char *verb, const char *name, const Access &other,
                     const char *otherVerb) const {
  const auto thread = coordinates(other.thread, running.launch->grid.threads);
  const auto &block = blocks[other.block];
  const std::string accessed = accessedAt(site);
  // Such a name is only that of a kind of memory.
  const bool isVague = std::string_view(name).ends_with(" memory") && !accessed.empty();
  fault(site,
        format("has a race on %s: it %s what another thread %s, with nothing to order them; run "
               "the loop in sequence, or use private, reduction, atomic or a barrier",
               (isVague ? accessed + " in " + name : format("'%s'", name)).c_str(), verb,
               otherVerb),
        note(other.site, format("thread (%d,%d,%d) of block (%d,%d,%d) %s it here", thread[0],
                                thread[1], thread[2], block[0], block[1], block[2], otherVerb)));
}

void Checker::settle() {
  if (suspect && suspect->before != std::string_view(suspect->bytes.begin, suspect->bytes.end))
    report(suspect->site, "writes", suspect->name, suspect->other, suspect->otherVerb);
  suspect.reset();
}

void Checker::onAccess(const gw_site *site, Span bytes, bool isWrite, const char *name) {
  settle();
  const auto &extent = running.launch->grid.threads;
  const auto &index = gw_emu_here.thread_index;
  const auto thread =
      static_cast<std::uint32_t>(index[0] + (extent[0] * (index[1] + (extent[1] * index[2]))));
  const Access now{site, static_cast<std::uint32_t>(blocks.size() - 1), thread, barriers,
                   warpOperations[thread / card::warpSize]};
  Cell &cell = (name == sharedMemoryName ? sharedCells : globalCells)[bytes.begin];
  const bool afterWrite = conflicts(cell.write, now);
  const bool afterRead = conflicts(cell.read, now);
  if (isWrite) {
    if (afterWrite || afterRead)
      suspect = {site,
                 bytes,
                 std::string(bytes.begin, bytes.end),
                 name,
                 afterWrite ? cell.write : cell.read,
                 afterWrite ? "writes" : "reads"};
    cell.write = now;
    return;
  }
  if (afterWrite)
    report(site, "reads", name, cell.write, "writes");
  // An earlier read that is not ordered before this one can still race with a later store.
  if (!afterRead)
    cell.read = now;
  if (isPoison(bytes))
    warnOfPoison(site, name, bytes.begin);
}

} // namespace gangway::runtime::emulator
