#include "Reference.h"

#include <algorithm>

namespace reference {
namespace {

bool namesData(const Clause &clause) {
  return clause.action != GW_ATTACH && clause.action != GW_DETACH;
}

bool isUnused(const Copy &copy) { return copy.structured == 0 && copy.dynamic == 0; }

} // namespace

Copy *Device::find(Section section) {
  for (Copy &copy : copies)
    if (copy.section.array == section.array && copy.section.first <= section.first &&
        section.end() <= copy.section.end())
      return &copy;
  return nullptr;
}

bool Device::isAbsent(Section section) const {
  return std::ranges::none_of(copies, [&](const Copy &copy) {
    return copy.section.array == section.array && copy.section.first < section.end() &&
           section.first < copy.section.end();
  });
}

Copy &Device::allocate(Section section) { return copies.emplace_back(section, ++allocations); }

/// An attached pointer is left alone on both sides. That is Gangway's choice.
void Device::transfer(const Clause &clause, bool isIn) {
  const Section section = clause.section;
  Copy &copy = *find(section);
  for (int cell = section.first; cell < section.end(); cell += clause.stride) {
    if (copy.attachments[cell] > 0)
      continue;
    if (isIn)
      copy.cells[cell] = host[section.array][cell];
    else
      host[section.array][cell] = copy.cells[cell];
  }
}

bool Device::attach(Section pointer) {
  const Value value = host[pointer.array][pointer.first];
  Copy *holder = find(pointer);
  const Copy *target = find({value.array, value.cell});
  if (!holder || !target)
    return false;
  const Value attached{Value::Number, locate({value.array, value.cell})};
  int &counter = holder->attachments[pointer.first];
  counter = holder->cells[pointer.first] == attached ? counter + 1 : 1;
  holder->cells[pointer.first] = attached;
  return true;
}

void Device::detach(Section pointer, bool isImmediate) {
  Copy *holder = find(pointer);
  if (!holder || holder->attachments[pointer.first] == 0)
    return;
  int &counter = holder->attachments[pointer.first];
  counter = isImmediate ? 0 : counter - 1;
  if (counter == 0)
    holder->cells[pointer.first] = host[pointer.array][pointer.first];
}

void Device::enter(std::span<Clause> clauses, bool isRegion) {
  const std::uint64_t lastOld = allocations;
  for (const Clause &clause : clauses)
    if (namesData(clause) && clause.action != GW_NO_CREATE && !find(clause.section))
      allocate(clause.section);
  const auto isNew = [&](const Clause &clause) { return find(clause.section)->serial > lastOld; };
  for (const Clause &clause : clauses)
    if ((clause.flags & GW_ZERO) && isNew(clause))
      std::fill_n(&find(clause.section)->cells[clause.section.first], clause.section.count,
                  Value{Value::Number});
  for (Clause &clause : clauses) {
    Copy *copy = namesData(clause) ? find(clause.section) : nullptr;
    if (!copy)
      continue;
    clause.isCounted = true;
    ++(isRegion ? copy->structured : copy->dynamic);
    if ((clause.action == GW_COPY || clause.action == GW_COPYIN) &&
        (isNew(clause) || (clause.flags & GW_ALWAYS_IN)))
      transfer(clause, true);
  }
  for (Clause &clause : clauses)
    clause.isAttached = clause.pointer && attach(*clause.pointer);
}

void Device::leave(std::span<const Clause> clauses, bool isRegion) {
  std::vector<Clause> acting;
  std::ranges::copy_if(clauses, std::back_inserter(acting), [&](const Clause &clause) {
    if (isRegion || !namesData(clause))
      return !isRegion || clause.isCounted || clause.isAttached;
    const Copy *copy = find(clause.section);
    return copy && copy->dynamic > 0;
  });
  // Gangway also detaches a pointer whose target has gone.
  for (const Clause &clause : clauses)
    if (!isRegion && clause.pointer && namesData(clause) && !find(clause.section))
      acting.push_back({GW_DETACH, clause.flags, clause.section, 1, clause.pointer});
  for (const Clause &clause : acting) {
    if (!namesData(clause))
      continue;
    int &counter = isRegion ? find(clause.section)->structured : find(clause.section)->dynamic;
    counter = clause.flags & GW_FINALIZE ? 0 : std::max(counter - 1, 0);
  }
  for (const Clause &clause : acting)
    if ((clause.action == GW_COPY || clause.action == GW_COPYOUT) &&
        (isUnused(*find(clause.section)) || (clause.flags & GW_ALWAYS_OUT)))
      transfer(clause, false);
  for (const Clause &clause : acting)
    if (isRegion ? clause.isAttached : clause.pointer.has_value())
      detach(*clause.pointer, clause.flags & GW_FINALIZE);
  std::erase_if(copies, isUnused);
}

void Device::update(const Clause &clause) {
  if (find(clause.section))
    transfer(clause, clause.action == GW_UPDATE_DEVICE);
}

void Device::map(Section section) {
  Copy &copy = allocate(section);
  copy.isMapped = true;
  copy.dynamic = 1;
}

void Device::unmap(Section section) {
  find(section)->dynamic = 0;
  std::erase_if(copies, isUnused);
}

} // namespace reference
