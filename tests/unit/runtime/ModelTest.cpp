// Random programs of data directives, routines, kernels and waits, checked against the reference.
//
// Seeds count up from --gtest_random_seed, and go on under --gtest_repeat.
#include "Twin.h"

#include <algorithm>
#include <thread>

namespace {

using reference::cellCount;
using reference::Clause;
using reference::Copy;
using reference::Section;
using reference::Value;

constexpr int stepsInProgram = 200;
constexpr int pointerArray = 0;

/// Chooses actions that the standard allows.
class Program : private Twin {
public:
  using Twin::Twin;

  /// Returns what went wrong, or nothing.
  std::string run() {
    for (int step = 0; step < stepsInProgram && failure().empty(); ++step)
      act();
    while (regionCount() > 0)
      closeRegion();
    for (int device = 0; device < deviceCount; ++device)
      emptyDevice(device);
    finish();
    return failure();
  }

private:
  Section anySection() {
    const int first = below(2) ? 0 : below(cellCount);
    const int room = cellCount - first;
    return {below(arrayCount), first, below(2) ? room : 1 + below(room)};
  }

  Copy *anyCopy() {
    std::deque<Copy> &copies = model().copies;
    return copies.empty() ? nullptr : &copies[below(static_cast<int>(copies.size()))];
  }

  /// One that is wholly present or wholly absent.
  Section wholeSection() {
    for (Section section = anySection();; section = anySection()) {
      if (const Copy *copy = below(3) == 0 ? anyCopy() : nullptr)
        return copy->section;
      if (model().find(section) || model().isAbsent(section))
        return section;
    }
  }

  /// Names the clause's section through a pointer, which is first set if it points elsewhere.
  void addPointer(Clause &clause) {
    const Value wanted{Value::HostPointer, 0, clause.section.array, clause.section.first};
    const reference::Cells &cells = read(pointerArray);
    const auto *found = std::ranges::find(cells, wanted);
    const int cell = found == cells.end() ? below(4) : static_cast<int>(found - cells.begin());
    clause.pointer = {pointerArray, cell};
    if (found == cells.end())
      write(*clause.pointer, wanted);
  }

  /// Whether the standard says what `clause` does, beside the others of its directive.
  bool isAllowed(const Clause &clause, std::span<const Clause> others) {
    const Section section = clause.section;
    const Copy *copy = model().find(section);
    const bool movesPointer = clause.action == GW_ATTACH || clause.action == GW_DETACH;
    if (movesPointer && section.array == pointerArray)
      return false;
    // Gangway also attaches a pointer to just past the end of present data.
    if (!copy && model().find({section.array, section.first - 1}) &&
        (movesPointer || clause.action == GW_NO_CREATE))
      return false;
    if (std::ranges::any_of(others, [&](const Clause &other) {
          return other.section.array == section.array && other.section != section;
        }))
      return false;
    if (clause.action == GW_PRESENT || clause.action == GW_UPDATE_SELF ||
        clause.action == GW_UPDATE_DEVICE)
      return copy || (clause.flags & GW_IF_PRESENT);
    return true;
  }

  /// `make` gives the action and the flags of each.
  std::vector<Clause> clauses(const std::function<Clause()> &make, bool allowsPointers = true) {
    std::vector<Clause> list;
    for (const std::size_t count = oneOf({1, 1, 2, 3}); list.size() < count;) {
      Clause clause = make();
      clause.section = wholeSection();
      if (isAllowed(clause, list))
        list.push_back(clause);
    }
    // Setting a second pointer might change the first.
    const auto movesPointer = [](const Clause &each) {
      return each.action == GW_ATTACH || each.action == GW_DETACH;
    };
    bool hasPointer = false;
    std::erase_if(list, [&](const Clause &each) {
      return movesPointer(each) && std::exchange(hasPointer, true);
    });
    for (Clause &clause : list)
      if (movesPointer(clause) || (allowsPointers && clause.section.array != pointerArray &&
                                   below(2) && !std::exchange(hasPointer, true)))
        addPointer(clause);
    return list;
  }

  Clause entryClause(bool isRegion) {
    const gw_action action = isRegion ? oneOf({GW_COPY, GW_COPY, GW_COPYIN, GW_COPYOUT, GW_CREATE,
                                               GW_PRESENT, GW_NO_CREATE, GW_ATTACH})
                                      : oneOf({GW_COPYIN, GW_COPYIN, GW_CREATE, GW_ATTACH});
    int flags = 0;
    if ((action == GW_COPY || action == GW_COPYIN) && below(4) == 0)
      flags |= GW_ALWAYS_IN;
    if ((action == GW_COPY || action == GW_COPYOUT) && below(4) == 0)
      flags |= GW_ALWAYS_OUT;
    if ((action == GW_CREATE || action == GW_COPYOUT) && below(3) == 0)
      flags |= GW_ZERO;
    return {action, flags, {}, 1, {}};
  }

  void exitData() {
    const int finalize = below(3) == 0 ? GW_FINALIZE : 0;
    const std::vector<Clause> list = clauses([&] {
      const gw_action action = oneOf({GW_COPYOUT, GW_COPYOUT, GW_DELETE, GW_DETACH});
      return Clause{action,
                    finalize | (action == GW_COPYOUT && below(4) == 0 ? GW_ALWAYS_OUT : 0),
                    {},
                    1,
                    {}};
    });
    // Only acc_unmap_data may take the last count of what acc_map_data mapped.
    const auto wouldUnmap = [&](const Clause &clause) {
      const Copy *copy = model().find(clause.section);
      return copy && copy->isMapped && (finalize || copy->dynamic <= std::ssize(list));
    };
    if (std::ranges::none_of(list, wouldUnmap))
      directive(gw_exit_data, list);
  }

  void update() {
    const int flags = model().copies.empty() || below(4) == 0 ? GW_IF_PRESENT : 0;
    const auto make = [&] {
      return Clause{oneOf({GW_UPDATE_SELF, GW_UPDATE_DEVICE}), flags, {}, 1, {}};
    };
    std::vector<Clause> list = clauses(make, false);
    for (Clause &clause : list)
      if (clause.section.count % 2 == 1 && below(2))
        clause.stride = 2;
    directive(gw_update, list);
  }

  void mapOrUnmap() {
    const Section section = wholeSection();
    if (const Copy *copy = model().find(section); !copy)
      map(section);
    else if (copy->isMapped && copy->structured == 0)
      unmap(copy->section);
  }

  void act() {
    // 300 and 556 share a stream.
    if (below(2))
      use(below(4) == 0, oneOf<int>({GW_ASYNC_SYNC, GW_ASYNC_SYNC, 0, 1, 2, 300, 556}));
    const Section section = anySection();
    switch (below(14)) {
    case 0:
    case 1: return directive(gw_enter_data, clauses([&] { return entryClause(false); }));
    case 2:
    case 3: return exitData();
    case 4: return openRegion(clauses([&] { return entryClause(true); }));
    case 5: return regionCount() > 0 ? closeRegion() : checkPresence(section);
    case 6:
    case 7: return update();
    case 8: return mapOrUnmap();
    case 9: return write({section.array, section.first}, {Value::Number, 1U + below(1 << 30)});
    case 10:
      if (section.array != pointerArray && model().find(section) && otherModel().find(section))
        copyToOtherDevice(section);
      return checkPresence(section);
    default:
      if (Copy *copy = anyCopy())
        compute(*copy);
    }
  }

  void emptyDevice(int device) {
    use(device, GW_ASYNC_SYNC);
    for (const Copy &copy : std::deque(model().copies)) {
      compute(*model().find(copy.section));
      if (copy.isMapped)
        unmap(copy.section);
      else
        directive(gw_exit_data, {{GW_COPYOUT, GW_FINALIZE, copy.section, 1, {}}});
    }
  }
};

class Model : public Emulated {
protected:
  /// The first of `count` new ones.
  static unsigned takeSeeds(unsigned count) {
    static unsigned next = GTEST_FLAG_GET(random_seed);
    return std::exchange(next, next + count);
  }

  void TearDown() override {
    for (int device = 0; device < Twin::deviceCount; ++device) {
      acc_set_device_num(device, acc_device_nvidia);
      EXPECT_EQ(acc_bytesalloc(), 0U);
    }
    acc_set_default_async(acc_async_default);
    Emulated::TearDown();
  }
};

TEST_F(Model, AgreesOnOneThread) {
  constexpr unsigned programs = 100;
  for (unsigned seed = takeSeeds(programs), end = seed + programs; seed < end; ++seed)
    if (const std::string failure = Program(seed).run(); !failure.empty())
      FAIL() << failure;
}

/// The threads share the devices, their queues and their pools, and all use one table.
TEST_F(Model, AgreesOnFourThreads) {
  constexpr unsigned programs = 25;
  std::vector<int> table(1000, 7);
  const std::size_t bytes = table.size() * sizeof(int);
  std::array<std::jthread, 4> threads;
  for (std::jthread &thread : threads)
    thread = std::jthread([&, first = takeSeeds(programs)] {
      for (unsigned seed = first; seed < first + programs; ++seed) {
        const int device = static_cast<int>(seed % Twin::deviceCount);
        acc_set_device_num(device, acc_device_nvidia);
        const int *copy = static_cast<int *>(acc_copyin(table.data(), bytes));
        if (const std::string failure = Program(seed).run(); !failure.empty())
          FAIL() << failure;
        acc_set_device_num(device, acc_device_nvidia);
        EXPECT_EQ(peek(copy + seed % table.size()), 7);
        acc_delete(table.data(), bytes);
      }
    });
}

} // namespace
