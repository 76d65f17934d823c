// The routines of acc_callback.h.
#include "runtime/base/Tools.h"

using namespace gangway::runtime;

void acc_callback_register(acc_event_t event_type, acc_callback cb, acc_register_t info) {
  setCallback(event_type, cb, info, true);
}

void acc_callback_unregister(acc_event_t event_type, acc_callback cb, acc_register_t info) {
  setCallback(event_type, cb, info, false);
}

void acc_prof_register(acc_event_t event_type, acc_callback cb, acc_register_t info) {
  acc_callback_register(event_type, cb, info);
}

void acc_prof_unregister(acc_event_t event_type, acc_callback cb, acc_register_t info) {
  acc_callback_unregister(event_type, cb, info);
}

acc_query_fn acc_prof_lookup(const char * /*acc_query_fn_name*/) { return nullptr; }
