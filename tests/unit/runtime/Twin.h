// Does each action of one thread both on the runtime and on the reference, and compares them.
//
// It also supplies the waits that a correct program would have, each in a form chosen at random,
// and no others. The emulator runs queued work as late as it may, so a lost wait gives a wrong
// value.
#pragma once

#include "Reference.h"
#include "Support.h"

#include <atomic>
#include <random>

class Twin {
public:
  using Clause = reference::Clause;
  using Section = reference::Section;
  using Value = reference::Value;

  /// The first array holds pointers to the others. The last is so large that it is copied out late.
  static constexpr int arrayCount = 4;
  static constexpr int deviceCount = 2;

  explicit Twin(unsigned seed);

  /// From 0 to `count` - 1.
  int below(int count) { return static_cast<int>(random() % count); }
  template <typename Item>
  Item oneOf(std::initializer_list<Item> items) {
    return items.begin()[below(static_cast<int>(items.size()))];
  }

  reference::Device &model() { return models[place.device]; }
  /// Chooses where the next actions go.
  void use(int device, int async);

  void write(Section cell, Value value);
  /// Waits as the host must, and checks the array.
  const reference::Cells &read(int array);

  /// `call` is gw_enter_data, gw_exit_data or gw_update.
  void directive(decltype(gw_update) *call, std::vector<Clause> clauses);
  void openRegion(std::vector<Clause> clauses);
  /// Ends the latest, on the device and in the queue of its start.
  void closeRegion();
  [[nodiscard]] std::size_t regionCount() const { return regions.size(); }
  void map(Section section);
  void unmap(Section section);
  /// Queues a kernel that checks every cell of `copy`, and changes some.
  void compute(reference::Copy &copy);
  /// With acc_memcpy_d2d.
  void copyToOtherDevice(Section section);
  void checkPresence(Section section);

  /// Waits for everything, and checks the host's arrays.
  void finish();
  /// The actions so far, or nothing if no check has failed.
  [[nodiscard]] std::string failure() const { return hasFailed ? log : ""; }
  reference::Device &otherModel() { return models[1 - place.device]; }

private:
  using Word = std::uint64_t;
  struct Place {
    int device = 0;
    int queue = GW_ASYNC_SYNC;
    bool operator==(const Place &) const = default;
  };
  struct Region {
    gw_construct construct{};
    Place place;
    std::vector<Clause> clauses;
    std::vector<gw_range> ranges{};
    std::vector<gw_data> records{};
  };

  static std::size_t wordsInCell(int array) { return array == arrayCount - 1 ? 1024 : 1; }
  static std::size_t bytesOf(Section section) {
    return section.count * wordsInCell(section.array) * sizeof(Word);
  }
  Word *onHost(Section section) {
    return &memory[section.array][section.first * wordsInCell(section.array)];
  }
  /// Nothing for a value that is undefined.
  std::optional<Word> wordOf(const Value &value);
  void check(bool holds, const std::string &what);
  void note(const std::string &what, std::span<const Clause> clauses = {});

  Region describe(std::vector<Clause> clauses);
  bool callRoutine(const Clause &clause, const gw_data &record);
  /// Starts a construct that follows the work on `arrays`.
  void begin(gw_construct &construct, std::span<const int> arrays, bool isResumed = false);
  void orderAfter(std::span<const int> arrays, gw_construct *construct);
  void awaitOnHost(int array);

  std::mt19937 random;
  std::vector<std::vector<Word>> memory;
  std::vector<reference::Cells> host{arrayCount};
  std::vector<reference::Device> models;
  Place place;
  int async = GW_ASYNC_SYNC; ///< As the program writes it; `place` has what that means.
  /// For each array, the queue whose end implies the end of all work on it.
  std::array<std::optional<Place>, arrayCount> pending;
  std::deque<Region> regions;
  std::deque<std::function<void()>> kernels;
  std::string log;
  bool hasFailed = false;
  std::atomic<int> kernelsRun = 0;
  std::atomic<int> firstWrongKernel = 0; ///< From 1. Any thread's wait may run a kernel.
};
