#include "runtime/base/Tools.h"

#include "runtime/base/Settings.h"
#include "runtime/base/Status.h"

#include <algorithm>
#include <dlfcn.h>
#include <map>
#include <mutex>
#include <ranges>

#pragma weak acc_register_library

namespace gangway::runtime {
namespace {

struct Entry {
  acc_callback callback;
  int registrations = 0;
  bool isEnabled = true;
};

struct List {
  std::map<std::uint64_t, Entry> entries; ///< By the time of their registration, from 1.
  bool isEnabled = true;
};

struct Registry {
  std::mutex mutex;
  std::map<acc_event_t, List> lists; ///< That of acc_ev_none holds the switch for all.
  std::uint64_t clock = 0;
};

thread_local bool isEnabledInThread = true;

Registry &registry() {
  static Registry &all = *new Registry;
  return all;
}

bool isEnd(acc_event_t event) {
  return event == acc_ev_device_init_end || event == acc_ev_device_shutdown_end ||
         (event >= acc_ev_enter_data_end && event <= acc_ev_wait_end && event % 2 == 1);
}

/// The callback that follows the one of time `last`, which it advances; or null. The list may have
/// changed since that one was found.
acc_callback nextCallback(acc_event_t event, std::uint64_t &last) {
  Registry &all = registry();
  const std::scoped_lock lock(all.mutex);
  const List &list = all.lists[event];
  if (!isEnabledInThread || !list.isEnabled || !all.lists[acc_ev_none].isEnabled)
    return nullptr;
  const auto firstEnabled = [&](const auto &entries) -> acc_callback {
    for (const auto &[time, entry] : entries) {
      last = time;
      if (entry.isEnabled)
        return entry.callback;
    }
    return nullptr;
  };
  if (!isEnd(event))
    return firstEnabled(std::ranges::subrange(list.entries.upper_bound(last), list.entries.end()));
  return firstEnabled(std::ranges::subrange(
      std::reverse_iterator(last ? list.entries.lower_bound(last) : list.entries.end()),
      list.entries.rend()));
}

} // namespace

void loadTools() {
  const auto start = [](decltype(acc_register_library) *library) {
    library(acc_callback_register, acc_callback_unregister, acc_prof_lookup);
  };
  if (acc_register_library)
    start(acc_register_library);
  for (const std::string &path : settings().toolLibraries) {
    void *library = dlopen(path.c_str(), RTLD_NOW);
    void *entry = library ? dlsym(library, "acc_register_library") : nullptr;
    if (!entry)
      fatal(nullptr, format("ACC_PROFLIB names '%s', which cannot be used: %s; name a library that "
                            "defines acc_register_library, or unset it",
                            path.c_str(), dlerror()));
    start(reinterpret_cast<decltype(acc_register_library) *>(entry));
  }
}

void callTools(acc_callback_info &general, acc_event_info &particular, acc_api_info &api) {
  const acc_event_t event = general.event_type;
  for (std::uint64_t last = 0; const acc_callback callback = nextCallback(event, last);)
    callback(&general, &particular, &api);
}

void setCallback(acc_event_t event, acc_callback callback, acc_register_t how, bool isOn) {
  if (how == acc_toggle_per_thread) {
    if (event == acc_ev_none && !callback)
      isEnabledInThread = isOn;
    return;
  }
  Registry &all = registry();
  const std::scoped_lock lock(all.mutex);
  List &list = all.lists[event];
  if (!callback) {
    if (how == acc_toggle)
      list.isEnabled = isOn;
    return;
  }
  auto found = std::ranges::find(list.entries, callback,
                                 [](const auto &each) { return each.second.callback; });
  if (found == list.entries.end()) {
    if (how != acc_reg || !isOn)
      return;
    found = list.entries.emplace(++all.clock, Entry{callback}).first;
    hasTools = true;
  }
  if (how == acc_toggle)
    found->second.isEnabled = isOn;
  else if (found->second.registrations += isOn ? 1 : -1; found->second.registrations == 0)
    list.entries.erase(found);
}

} // namespace gangway::runtime
