#include "runtime/base/Events.h"

#include <memory>

namespace gangway::runtime {
namespace {

constexpr int openAccVersion = 202506;

struct Directive {
  Directive *outer;
  const void *key;
  acc_construct_t kind;
  acc_event_t start;
  Activity activity;
  void *toolInfo = nullptr;
};

thread_local Directive *innermost = nullptr;

/// Fills in the members that all kinds of event begin with, and calls the tools.
void call(acc_event_t event, const Activity &activity, acc_event_info &particular,
          std::size_t validBytes, void *&toolInfo) {
  const Device *device = activity.device;
  const acc_device_t type = device ? acc_device_nvidia : acc_device_host;
  const gw_site site = activity.site ? *activity.site : gw_site{};
  const bool isOwnQueue = !innermost || activity.act == Act::Wait;
  acc_callback_info general{.event_type = event,
                            .valid_bytes = sizeof general,
                            .version = openAccVersion,
                            .device_type = type,
                            .device_number = device ? device->number : 0,
                            .thread_id = threadNumber(),
                            .async = isOwnQueue ? activity.queue : innermost->activity.queue,
                            .async_queue = activity.queue,
                            .src_file = site.file,
                            .func_name = site.function,
                            .line_no = static_cast<int>(site.line),
                            .end_line_no = 0,
                            .func_line_no = 0,
                            .func_end_line_no = 0};
  acc_api_info api{acc_device_api_none, sizeof api, type, 0, nullptr, nullptr, activity.stream};
  if (device)
    api.device_api = device->target == GW_TARGET_GPU ? acc_device_api_cuda : acc_device_api_other;
  particular.other_event = {event, static_cast<int>(validBytes),
                            innermost ? innermost->kind : acc_construct_runtime_api,
                            activity.isImplicit, toolInfo};
  callTools(general, particular, api);
  toolInfo = particular.other_event.tool_info;
}

} // namespace

void announce(acc_event_t event, const Activity &activity, void *&toolInfo) {
  acc_event_info particular{};
  std::size_t validBytes = sizeof particular.other_event;
  std::array<std::size_t, 4> gangs{1};
  if (const Grid *grid = activity.grid) {
    for (std::size_t axis = 1; axis < gangs.size(); ++axis) {
      gangs[axis] = grid->blocks[axis - 1];
      gangs[0] = gangs[axis] > 1 ? axis : gangs[0];
    }
    acc_launch_event_info &launch = particular.launch_event;
    launch.kernel_name = activity.name;
    launch.num_gangs = volumeOf(grid->blocks);
    launch.num_workers = grid->threads[1] * grid->threads[2];
    launch.vector_length = grid->threads[0];
    launch.num_gangs_per_dim = gangs.data();
    validBytes = sizeof launch;
  } else if (activity.address) {
    acc_data_event_info &data = particular.data_event;
    data.var_name = activity.name;
    data.bytes = activity.bytes;
    data.host_ptr = activity.host;
    data.device_ptr = activity.address;
    validBytes = sizeof data;
  }
  call(event, activity, particular, validBytes, toolInfo);
}

void announceError(acc_error_t code, const gw_site *site, const char *message, Status status) {
  Activity activity = innermost ? innermost->activity : Activity{Act::Region};
  activity.site = site;
  activity.isImplicit = true;
  acc_event_info particular{};
  particular.error_event.error_code = code;
  particular.error_event.error_message = message;
  particular.error_event.runtime_info = static_cast<std::size_t>(status);
  void *toolInfo = nullptr;
  call(acc_ev_error, activity, particular, sizeof particular.error_event, toolInfo);
}

void enterDirective(const void *key, acc_construct_t kind, acc_event_t start,
                    const Activity &activity) {
  Directive *directive = innermost = new Directive{innermost, key, kind, start, activity};
  if (start)
    announce(start, activity, directive->toolInfo);
}

void leaveDirective(const void *key) {
  if (!innermost || innermost->key != key)
    return;
  const std::unique_ptr<Directive> directive(innermost);
  if (directive->start)
    announce(endOf(directive->start), directive->activity, directive->toolInfo);
  innermost = directive->outer;
}

} // namespace gangway::runtime
