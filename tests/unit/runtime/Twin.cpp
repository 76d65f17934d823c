#include "Twin.h"

#include <algorithm>
#include <bit>

using reference::cellCount;
using reference::Copy;

namespace {

std::vector<int> arraysOf(std::span<const reference::Clause> clauses) {
  std::vector<int> arrays;
  for (const reference::Clause &clause : clauses) {
    arrays.push_back(clause.section.array);
    if (clause.pointer)
      arrays.push_back(clause.pointer->array);
  }
  return arrays;
}

std::string textOf(reference::Section section) {
  return " " + std::string(1, static_cast<char>('a' + section.array)) + "[" +
         std::to_string(section.first) + ":" + std::to_string(section.count) + "]";
}

} // namespace

Twin::Twin(unsigned seed) : random(seed), log("seed " + std::to_string(seed)) {
  for (int array = 0; array < arrayCount; ++array) {
    // The spare word keeps the end of one array from being the start of another.
    memory.emplace_back((cellCount * wordsInCell(array)) + 1);
    host[array].fill({Value::Number});
  }
  for (int device = 0; device < deviceCount; ++device)
    models.emplace_back(
        host, [this](Section cell) { return std::bit_cast<Word>(onDevice(onHost(cell))); });
  use(0, GW_ASYNC_SYNC);
}

void Twin::check(bool holds, const std::string &what) {
  if (!holds && !std::exchange(hasFailed, true))
    log += "\nWRONG: " + what;
}

void Twin::note(const std::string &what, std::span<const Clause> clauses) {
  if (hasFailed)
    return;
  log += "\ndevice " + std::to_string(place.device) + " queue " + std::to_string(place.queue) +
         ": " + what;
  for (const Clause &clause : clauses)
    log += "; action " + std::to_string(clause.action) + " flags " + std::to_string(clause.flags) +
           textOf(clause.section) + (clause.pointer ? " through" + textOf(*clause.pointer) : "");
}

std::optional<Twin::Word> Twin::wordOf(const Value &value) {
  switch (value.kind) {
  case Value::Number: return value.number;
  case Value::HostPointer: return std::bit_cast<Word>(onHost({value.array, value.cell}));
  default: return std::nullopt;
  }
}

void Twin::checkPresence(Section section) {
  Word *address = onHost(section);
  check(acc_is_present(address, bytesOf(section)) == (model().find(section) != nullptr),
        "acc_is_present of" + textOf(section));
  check(acc_hostptr(acc_deviceptr(address)) ==
            (model().find({section.array, section.first}) ? address : nullptr),
        "acc_hostptr of" + textOf(section));
}

// ---- Queues ----

void Twin::use(int device, int newAsync) {
  acc_set_device_num(device, acc_device_nvidia);
  place = {device, newAsync};
  async = newAsync;
  if (async >= 0 && below(4) == 0) {
    acc_set_default_async(async);
    async = GW_ASYNC_NOVAL;
  }
}

void Twin::awaitOnHost(int array) {
  if (!pending[array])
    return;
  Place earlier = *pending[array];
  const int form = below(4);
  note("host waits for queue " + std::to_string(earlier.queue) + ", form " + std::to_string(form));
  if (form == 0)
    acc_wait_device(earlier.queue, earlier.device);
  else if (form == 1)
    acc_wait_all_device(earlier.device);
  else if (form == 2)
    acc_wait_any_device(1, &earlier.queue, earlier.device);
  while (form == 3 && !acc_async_test_device(earlier.queue, earlier.device))
    ;
  std::ranges::replace(pending, std::optional(earlier), std::nullopt);
}

void Twin::orderAfter(std::span<const int> arrays, gw_construct *construct) {
  const auto later = place.queue == GW_ASYNC_SYNC ? std::nullopt : std::optional(place);
  for (const int array : arrays) {
    if (!pending[array] || pending[array] == place)
      continue;
    const Place earlier = *pending[array];
    const std::int64_t queue = earlier.queue;
    const bool waitsForAll = below(4) == 0;
    note("waits for queue " + std::to_string(queue) + (waitsForAll ? " and the rest" : ""));
    if (construct)
      gw_wait(construct, earlier.device == place.device ? -1 : earlier.device, &queue,
              waitsForAll ? 0 : 1);
    else if (waitsForAll)
      acc_wait_all_device_async(async, earlier.device);
    else
      acc_wait_device_async(earlier.queue, async, earlier.device);
    std::ranges::replace(pending, std::optional(earlier), later);
  }
  for (const int array : arrays)
    pending[array] = later;
}

void Twin::begin(gw_construct &construct, std::span<const int> arrays, bool isResumed) {
  const bool hasClause = !isResumed && below(2) == 0;
  if (!hasClause)
    orderAfter(arrays, nullptr);
  if (isResumed) {
    gw_resume(&construct);
    return;
  }
  construct = {&testSite, async, 0, 0, {}, GW_DATA, 0};
  gw_begin(&construct);
  if (hasClause)
    orderAfter(arrays, &construct);
}

// ---- The host ----

const reference::Cells &Twin::read(int array) {
  awaitOnHost(array);
  for (int cell = 0; cell < cellCount; ++cell)
    if (const std::optional<Word> word = wordOf(host[array][cell]);
        word &&
        std::cmp_not_equal(std::count(onHost({array, cell}), onHost({array, cell + 1}), *word),
                           wordsInCell(array)))
      check(false, "the host's" + textOf({array, cell}));
  return host[array];
}

void Twin::write(Section cell, Value value) {
  read(cell.array);
  note("host writes" + textOf(cell));
  host[cell.array][cell.first] = value;
  std::fill_n(onHost(cell), wordsInCell(cell.array), *wordOf(value));
}

void Twin::finish() {
  for (int array = 0; array < arrayCount; ++array)
    read(array);
  check(kernelsRun == std::ssize(kernels), "a kernel has not run");
  check(firstWrongKernel == 0, "what kernel " + std::to_string(firstWrongKernel) + " read");
  for (int device = 0; device < deviceCount; ++device) {
    use(device, GW_ASYNC_SYNC);
    acc_wait_all();
    for (int index = 0; index < arrayCount * cellCount; ++index)
      checkPresence({index / cellCount, index % cellCount});
  }
}

// ---- Directives ----

Twin::Region Twin::describe(std::vector<Clause> clauses) {
  Region region{{}, place, std::move(clauses)};
  region.ranges.reserve(region.clauses.size());
  for (const Clause &clause : region.clauses) {
    const Section section = clause.section;
    const auto cellBytes = static_cast<std::int64_t>(bytesOf({section.array}));
    const gw_range &range = region.ranges.emplace_back(
        0, (section.count + clause.stride - 1) / clause.stride, cellBytes * clause.stride);
    gw_data record{"a", clause.action, clause.flags, onHost(section), cellBytes, 1, &range, nullptr,
                   0,   nullptr,       nullptr,      nullptr};
    if (clause.pointer) {
      record.slot = onHost(*clause.pointer);
      record.slot_bytes = sizeof(Word);
      record.rank = clause.action != GW_ATTACH && clause.action != GW_DETACH;
    }
    region.records.push_back(record);
  }
  return region;
}

/// Returns false if no routine does what the clause does.
bool Twin::callRoutine(const Clause &clause, const gw_data &record) {
  const bool isFinal = clause.flags == GW_FINALIZE;
  if ((clause.flags && !isFinal) || clause.stride != 1 || (clause.pointer && record.rank))
    return false;
  orderAfter(arraysOf({&clause, 1}), nullptr);
  void *data = record.base;
  const std::size_t bytes = bytesOf(clause.section);
  switch (clause.action) {
  case GW_COPYIN: acc_copyin_async(data, bytes, async); break;
  case GW_CREATE: acc_create_async(data, bytes, async); break;
  case GW_COPYOUT:
    (isFinal ? acc_copyout_finalize_async : acc_copyout_async)(data, bytes, async);
    break;
  case GW_DELETE:
    (isFinal ? acc_delete_finalize_async : acc_delete_async)(data, bytes, async);
    break;
  case GW_ATTACH: acc_attach_async(record.slot, async); break;
  case GW_DETACH:
    (isFinal ? acc_detach_finalize_async : acc_detach_async)(record.slot, async);
    break;
  case GW_UPDATE_SELF: acc_update_self_async(data, bytes, async); break;
  default: acc_update_device_async(data, bytes, async);
  }
  return true;
}

void Twin::directive(decltype(gw_update) *call, std::vector<Clause> clauses) {
  note(call == gw_update ? "update" : call == gw_enter_data ? "enter" : "exit", clauses);
  Region one = describe(std::move(clauses));
  if (one.clauses.size() > 1 || below(2) || !callRoutine(one.clauses[0], one.records[0])) {
    begin(one.construct, arraysOf(one.clauses));
    call(&one.construct, one.records.data(), std::ssize(one.records));
    gw_end(&one.construct);
  }
  if (call == gw_enter_data)
    model().enter(one.clauses, false);
  else if (call == gw_exit_data)
    model().leave(one.clauses, false);
  else
    for (const Clause &clause : one.clauses)
      model().update(clause);
  for (const Clause &clause : one.clauses)
    checkPresence(clause.section);
}

void Twin::openRegion(std::vector<Clause> clauses) {
  note("region", clauses);
  Region &region = regions.emplace_back(describe(std::move(clauses)));
  begin(region.construct, arraysOf(region.clauses));
  region.construct.async = place.queue; // The default queue may change before the end.
  gw_map(&region.construct, region.records.data(), std::ssize(region.records));
  gw_end(&region.construct);
  model().enter(region.clauses, true);
  for (std::size_t i = 0; i < region.clauses.size(); ++i)
    if (const Clause &clause = region.clauses[i]; clause.isCounted)
      check(region.records[i].device == acc_deviceptr(onHost(clause.section)),
            "the address that kernels get for" + textOf(clause.section));
}

void Twin::closeRegion() {
  Region &region = regions.back();
  use(region.place.device, region.place.queue);
  note("end of region", region.clauses);
  begin(region.construct, arraysOf(region.clauses), true);
  gw_unmap(&region.construct, region.records.data(), std::ssize(region.records));
  gw_end(&region.construct);
  model().leave(region.clauses, true);
  for (const Clause &clause : region.clauses)
    checkPresence(clause.section);
  regions.pop_back();
}

void Twin::map(Section section) {
  note("map" + textOf(section));
  acc_map_data(onHost(section), acc_malloc(bytesOf(section)), bytesOf(section));
  model().map(section);
}

void Twin::unmap(Section section) {
  awaitOnHost(section.array);
  note("unmap" + textOf(section));
  void *own = acc_deviceptr(onHost(section));
  acc_unmap_data(onHost(section));
  acc_free(own);
  model().unmap(section);
}

void Twin::copyToOtherDevice(Section section) {
  note("copy to the other device" + textOf(section));
  orderAfter({&section.array, 1}, nullptr);
  acc_memcpy_d2d_async(onHost(section), onHost(section), bytesOf(section), 1 - place.device,
                       place.device, async);
  std::copy_n(&model().find(section)->cells[section.first], section.count,
              &otherModel().find(section)->cells[section.first]);
}

void Twin::compute(Copy &copy) {
  struct Step {
    Word *address;
    std::optional<Word> expected, stored;
  };
  const Section section = copy.section;
  const int number = static_cast<int>(kernels.size()) + 1;
  note("kernel " + std::to_string(number) + " on" + textOf(section));
  std::vector<Step> steps;
  for (int cell = section.first; cell < section.end(); ++cell) {
    Step &step =
        steps.emplace_back(onDevice(onHost({section.array, cell})), wordOf(copy.cells[cell]));
    if (copy.attachments[cell] == 0 && below(2))
      step.stored = wordOf(copy.cells[cell] = {Value::Number, random()});
  }
  const std::size_t count = wordsInCell(section.array);
  gw_construct construct;
  begin(construct, {&section.array, 1});
  launch(&construct, 1, 1, kernels.emplace_back([=, this] {
    for (const Step &step : steps) {
      auto *words = static_cast<Word *>(gw_emu_write(
          &accessSite.place, step.address, static_cast<std::int64_t>(count * sizeof(Word))));
      if (step.expected && firstWrongKernel == 0 &&
          std::cmp_not_equal(std::count(words, words + count, *step.expected), count))
        firstWrongKernel = number;
      if (step.stored)
        std::fill_n(words, count, *step.stored);
    }
    ++kernelsRun;
  }));
  gw_end(&construct);
}
