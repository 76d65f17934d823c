// The tools of OpenACC's chapter 5: their libraries, and the callbacks that they register.
//
// Any thread may call these at any time, from inside a callback too.
#pragma once

#include "include/acc_callback.h"

#include <atomic>

namespace gangway::runtime {

/// Set once any callback has been registered. Until then an event costs one test of it.
inline std::atomic<bool> hasTools = false;

/// Calls acc_register_library: the program's own, then that of each library in ACC_PROFLIB.
void loadTools();

/// Calls what is registered and enabled for `general.event_type`, in the standard's order.
void callTools(acc_callback_info &general, acc_event_info &particular, acc_api_info &api);

/// Registers or enables if `isOn`, and else unregisters or disables.
void setCallback(acc_event_t event, acc_callback callback, acc_register_t how, bool isOn);

} // namespace gangway::runtime
