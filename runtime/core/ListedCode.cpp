#include "runtime/core/ListedCode.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <mutex>
#include <pthread.h>
#include <vector>

namespace gangway::runtime {
namespace {

struct Function {
  const char *begin;
  std::uint32_t bytes;
};

struct Registry {
  std::mutex mutex;
  std::vector<const gw_code_list *> lists;
  std::vector<Function> functions; ///< By address. It is empty until it is needed.
  int debtors = 0;

  void tellLists() const {
    for (const gw_code_list *list : lists)
      std::atomic_ref(*list->is_owed).store(debtors > 0, std::memory_order_relaxed);
  }
};

/// Never destroyed, since libraries are unloaded after the statics have gone.
Registry &registry() {
  static Registry &all = []() -> Registry & {
    pthread_atfork([] { registry().mutex.lock(); }, [] { registry().mutex.unlock(); },
                   [] { registry().mutex.unlock(); });
    return *new Registry;
  }();
  return all;
}

template <typename Number>
Number read(const char *bytes) {
  Number value = 0;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

void append(std::vector<Function> &functions, const gw_code_list &list) {
  for (const char *entry = list.begin; entry != list.end; entry += list.distance_bytes + 4)
    functions.push_back(
        {entry + (list.distance_bytes == 4 ? read<std::int32_t>(entry) : read<std::int64_t>(entry)),
         read<std::uint32_t>(entry + list.distance_bytes)});
}

} // namespace

void addCode(const gw_code_list &list) {
  Registry &all = registry();
  const std::scoped_lock lock(all.mutex);
  all.lists.push_back(&list);
  all.functions.clear();
  all.tellLists();
}

void removeCode(const gw_code_list &list) {
  Registry &all = registry();
  const std::scoped_lock lock(all.mutex);
  std::erase(all.lists, &list);
  all.functions.clear();
}

bool isListed(const void *code) {
  Registry &all = registry();
  const std::scoped_lock lock(all.mutex);
  if (all.functions.empty()) {
    for (const gw_code_list *list : all.lists)
      append(all.functions, *list);
    std::ranges::sort(all.functions, {}, &Function::begin);
  }
  const auto *address = static_cast<const char *>(code);
  const auto after = std::ranges::upper_bound(all.functions, address, {}, &Function::begin);
  return after != all.functions.begin() && address < after[-1].begin + after[-1].bytes;
}

void countDebtor(int change) {
  Registry &all = registry();
  const std::scoped_lock lock(all.mutex);
  all.debtors += change;
  all.tellLists();
}

} // namespace gangway::runtime
