// Ends the device's copies of variables that end on the host. See abi/gangway_abi.h.
#include "abi/gangway_cuda.h"
#include "runtime/api/Descriptor.h"
#include "runtime/core/Data.h"
#include "runtime/core/Devices.h"

#include <malloc.h>
#include <utility>

using namespace gangway::runtime;

namespace {

constexpr std::uint8_t allocatableAttribute = 2;

/// An allocatable that is allocated as a call of Flang's runtime starts.
struct Watched {
  char *const *base; ///< In its descriptor; null in the entry that starts each call's.
  Span data;
};
/// Never destroyed, since exit handlers may deallocate too.
thread_local auto &watched = *new std::vector<Watched>;

void watch(const gw_descriptor &array) {
  watched.push_back(
      {&array.base, {array.base, array.base + (elementsOf(array) * array.element_bytes)}});
}

/// Finds the allocatable components by the look of their descriptors. Other bytes that look so do
/// no harm, since the call leaves them as they are.
void watchComponents(const gw_descriptor &object) {
  constexpr std::int64_t headerBytes = offsetof(gw_descriptor, dimensions);
  const std::int64_t bytes = elementsOf(object) * object.element_bytes;
  for (std::int64_t at = 0; at + headerBytes <= bytes; at += alignof(gw_descriptor)) {
    const auto &part = *reinterpret_cast<const gw_descriptor *>(object.base + at);
    if (part.version == object.version && part.attribute == allocatableAttribute && part.base &&
        part.rank <= GW_MAX_RANK &&
        std::cmp_less_equal(dimensionsOf(part).size_bytes(), bytes - at - headerBytes))
      watch(part);
  }
}

} // namespace

void gw_forget(void *variable, std::int64_t bytes) {
  auto *begin = static_cast<char *>(variable);
  for (Context *context : bytes > 0 ? startedContexts() : std::vector<Context *>()) {
    const std::scoped_lock lock(context->mutex);
    forgetData({*context, context->queue(GW_ASYNC_SYNC, nullptr), nullptr}, {begin, begin + bytes});
  }
}

void gw_forget_allocation(void *address) {
  if (!address)
    return;
  const std::size_t bytes = gw_heap_size(address);
  gw_forget(address, static_cast<std::int64_t>(bytes ? bytes : malloc_usable_size(address)));
}

void gw_watch_deallocations(const gw_descriptor *object, std::int32_t is_freed) {
  watched.push_back({});
  if (!object->base)
    return;
  if (is_freed)
    watch(*object);
  else if (isContiguous(*object))
    watchComponents(*object);
}

void gw_forget_deallocations() {
  for (; watched.back().base; watched.pop_back())
    if (const auto [base, data] = watched.back(); !*base)
      gw_forget(data.begin, static_cast<std::int64_t>(data.bytes()));
  watched.pop_back();
}
