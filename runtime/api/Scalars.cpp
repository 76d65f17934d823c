// The scalars and scratch memory of a compute construct. See abi/gangway_abi.h.
#include "runtime/api/Execution.h"
#include "runtime/core/Comparison.h"
#include "runtime/core/DynamicTypes.h"
#include "runtime/core/PackedObjects.h"
#include "runtime/core/Parts.h"
#include "runtime/core/Pointers.h"
#include "runtime/core/Transfer.h"
#include "runtime/multicore/CpuLaunch.h"

#include <bit>
#include <cstring>

using namespace gangway::runtime;

namespace {

Pending &addPending(gw_construct *construct, void *storage) {
  auto *pending = new (storage) Pending{{}, pendingOf(construct), nullptr, 0, nullptr};
  construct->state[PendingList] = pending;
  return *pending;
}

bool isNearNull(const void *address) {
  constexpr std::uintptr_t firstMappedAddress = 65536;
  return std::bit_cast<std::uintptr_t>(address) < firstMappedAddress;
}

Pending *pendingResult(const gw_construct *construct, const void *host) {
  Pending *pending = pendingOf(construct);
  while (pending && pending->host != host)
    pending = pending->next;
  return pending;
}

/// If there is none, the host's value is up to date. The caller holds the lock.
char *deviceCopyOf(Context &context, const void *host, std::int64_t bytes) {
  const Mapping *mapping = context.table.find(host);
  if (mapping && holds(*mapping, static_cast<const char *>(host)) &&
      static_cast<const char *>(host) + bytes <= mapping->host.end)
    return mapping->translate(host);
  auto *begin = const_cast<char *>(static_cast<const char *>(host));
  context.awaitArrivals({begin, begin + bytes}, nullptr);
  // A CUDA Fortran device scalar, or a part of a device or managed array.
  const Pool::Block *block = context.pool.find(host);
  return block && block->kind != Memory::Pinned ? begin : nullptr;
}

/// Whether the host can read it where it is, which saves a copy and a wait.
bool isManagedAndAtRest(Context &context, gw_construct *construct, const void *address) {
  const std::scoped_lock lock(context.mutex);
  return context.kindOf(address) == Memory::Managed &&
         context.device.properties().sharesManagedMemory &&
         !operationOf(construct).queue.firstPending;
}

/// The address of `pointer` in the memory that `other` is in. Either may be just past the end.
std::uintptr_t addressBeside(PresentTable &table, const void *pointer, const void *other) {
  const auto *byte = static_cast<const char *>(pointer);
  const auto number = [](const void *address) { return std::bit_cast<std::uintptr_t>(address); };
  if (pointer)
    for (const Mapping *mapping : {table.findPointee(byte), table.find(byte - 1)})
      if (mapping && number(other) - number(mapping->device) <= mapping->host.bytes())
        return number(mapping->translate(byte));
  return number(pointer);
}

} // namespace

void *gw_scalar_address(gw_construct *construct, const void *host, std::int64_t bytes) {
  Context *context = contextOf(construct);
  if (!context)
    return nullptr;
  const std::scoped_lock lock(context->mutex);
  return deviceCopyOf(*context, host, bytes);
}

void gw_scratch_value(gw_construct *construct, const void *scratch, std::int64_t bytes,
                      void *value) {
  Context *context = contextOf(construct);
  if (!context) {
    std::memcpy(value, scratch, bytes);
    return;
  }
  const Operation operation = operationOf(construct);
  {
    const std::scoped_lock lock(context->mutex);
    copyToHost(operation, value, scratch, bytes, "a scalar");
  }
  context->wait(operation.queue, operation.site);
}

void gw_member_value(gw_construct *construct, const void *address, std::int64_t bytes,
                     void *value) {
  Context *context = contextOf(construct);
  const auto isOfContainer = [&] {
    const std::scoped_lock lock(context->mutex);
    return bytes == sizeof(void *) && followsHost(operationOf(construct), address);
  };
  if (isNearNull(address))
    std::memset(value, 0, bytes);
  else if (context && (isOfContainer() || isManagedAndAtRest(*context, construct, address)))
    std::memcpy(value, address, bytes);
  else if (context && context->kindOf(address) != Memory::Host)
    gw_scratch_value(construct, address, bytes, value);
  else
    gw_scalar_value(construct, address, bytes, value);
}

void *gw_member_pointer(gw_construct *construct, const void *address) {
  if (Context *context = contextOf(construct)) {
    const std::scoped_lock lock(context->mutex);
    if (followsHost(operationOf(construct), address))
      return *static_cast<void *const *>(address);
    // The copy of an object that was only created has nothing to say.
    if (const HeldPointer *held =
            heldPointerAt(operationOf(construct), static_cast<const char *>(address)))
      return held->isSet || held->isTranslated() ? held->target
                                                 : *static_cast<void *const *>(address);
  }
  char *pointer = nullptr;
  gw_member_value(construct, address, sizeof pointer, static_cast<void *>(&pointer));
  return pointer;
}

std::int32_t gw_member_descriptor(gw_construct *construct, const void *address, std::int64_t bytes,
                                  void *value) {
  Context *context = contextOf(construct);
  if (!context || isNearNull(address)) {
    gw_member_value(construct, address, bytes, value);
    return 0;
  }
  auto *slot = static_cast<char *>(const_cast<void *>(address));
  const std::scoped_lock lock(context->mutex);
  return readDescriptor(operationOf(construct), {slot, slot + bytes}, static_cast<char *>(value));
}

void *gw_scratch_objects(gw_construct *construct, const void *initial, std::int64_t bytes,
                         const gw_layout *layout) {
  if (bytes <= 0 || isNearNull(initial))
    return gw_scratch(construct, nullptr, 0);
  Context *context = contextOf(construct);
  std::unique_lock<std::recursive_mutex> lock;
  if (context)
    lock = std::unique_lock(context->mutex);
  PackedObjects packed(static_cast<const char *>(initial), bytes, layout,
                       context ? &context->table : nullptr);
  auto *scratch =
      static_cast<char *>(gw_scratch(construct, nullptr, static_cast<std::int64_t>(packed.size())));
  if (context)
    copyToDevice(operationOf(construct), scratch, packed.placeAt(scratch), packed.size(),
                 "a private or temporary variable");
  else
    std::memcpy(scratch, packed.placeAt(scratch), packed.size());
  return scratch;
}

std::int64_t gw_packed_bytes(const void *initial, std::int64_t bytes, const gw_layout *layout,
                             std::int64_t *slots) {
  *slots = 0;
  if (bytes <= 0 || isNearNull(initial))
    return 0;
  const PackedObjects packed(static_cast<const char *>(initial), bytes, layout, nullptr);
  *slots = packed.slotCount();
  return static_cast<std::int64_t>(packed.size());
}

const gw_layout *gw_dynamic_layout(const gw_descriptor *object, const gw_layout *declared) {
  return object ? dynamicLayout(*object, declared) : declared;
}

void gw_scalar_value(gw_construct *construct, const void *host, std::int64_t bytes, void *value) {
  if (Context *context = contextOf(construct)) {
    const Operation operation = operationOf(construct);
    if (const void *device = gw_scalar_address(construct, host, bytes)) {
      gw_scratch_value(construct, device, bytes, value);
      return;
    }
    if (const Pending *result = pendingResult(construct, host)) {
      context->wait(operation.queue, operation.site);
      host = result->value.data();
    }
  }
  std::memmove(value, host, bytes);
}

std::int64_t gw_distance(gw_construct *construct, const void *from, const void *to) {
  Context *context = contextOf(construct);
  if (!context)
    return std::bit_cast<std::int64_t>(to) - std::bit_cast<std::int64_t>(from);
  const std::scoped_lock lock(context->mutex);
  return static_cast<std::int64_t>(addressBeside(context->table, to, from) -
                                   addressBeside(context->table, from, to));
}

void *gw_scalar_result(gw_construct *construct, void *host, std::int64_t bytes) {
  Context *context = contextOf(construct);
  if (!context || !host)
    return host;
  const std::scoped_lock lock(context->mutex);
  if (char *device = deviceCopyOf(*context, host, bytes))
    return device;
  Pending *result = pendingResult(construct, host);
  if (!result) {
    result = &addPending(construct, context->takeResultCell(construct->site));
    result->host = host;
    result->bytes = bytes;
    std::memcpy(result->value.data(), host, bytes);
    construct->state[MustWait] = construct;
    if (auto *begin = static_cast<char *>(host); currentComparison)
      currentComparison->addResult({begin, begin + bytes}, result->value.data());
  }
  return result->value.data();
}

void *gw_scratch(gw_construct *construct, const void *initial, std::int64_t bytes) {
  const std::size_t size = std::max<std::int64_t>(bytes, 0);
  Context *context = contextOf(construct);
  if (!context) {
    void *scratch =
        &addPending(construct, allocateOnCpu(sizeof(Pending) + size, construct->site)) + 1;
    return initial ? std::memcpy(scratch, initial, size) : scratch;
  }
  const std::scoped_lock lock(context->mutex);
  const Operation operation = operationOf(construct);
  const char *name = "a private or temporary variable";
  char *scratch = context->allocate(size, 0, name, &operation.queue, operation.site);
  addPending(construct, context->takeResultCell(operation.site)).scratch = scratch;
  if (initial && size > 0)
    copyToDevice(operation, scratch, initial, size, name);
  return scratch;
}
