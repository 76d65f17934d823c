// Keeps the pointers in present data meaning the same on both sides.
//
// Each is a HeldPointer of its mapping. Its copy on the device leads to the copy of its target
// while that is present, and otherwise holds the host's address, which kernels can compare but not
// follow. So copies are rewritten as their targets come and go. What kernels have stored is read
// back first, but only after a construct that may store addresses.
//
// The caller holds the context's lock.
#pragma once

#include "runtime/core/Pieces.h"

#include <optional>

namespace gangway::runtime {

/// Whether `mapping` lists all pointers that `record` has in `span`.
inline bool knowsPointers(const Mapping &mapping, const gw_data &record, Span span) {
  return !record.layout || (mapping.described.contains(span.within(mapping.host)) &&
                            record.layout->bytes <= mapping.describedBytes);
}
/// Lists the pointers of the piece in its mapping. If that was there before, as after acc_copyin,
/// they are then translated.
void listPointers(const Operation &operation, const Piece &piece);
/// The mapping, or its elements that it no longer holds, are leaving.
void dropPointers(PresentTable &table, Mapping &mapping, bool keepsPresent = false);

/// Those that share a byte with `span`.
std::span<HeldPointer> pointersIn(const Mapping &mapping, Span span);

/// `bytes` are about to become the device's copy of `span`. This translates them.
void translateForDevice(PresentTable &table, const Mapping &mapping, Span span, char *bytes);
/// `bytes` are the device's copy of `span`. A pointer that kernels changed gets the host's address
/// for its target, and any other its value in `own`, which is the host's `span` or a copy of it.
/// With `isDelivered`, the host is going to have the result.
void translateForHost(const Operation &operation, const Mapping &mapping, Span span, char *bytes,
                      const char *own, bool isDelivered);

/// See gw_stores_pointers.
void notePointerStores(const Operation &operation, std::span<const gw_data> records);
/// Learns what kernels have stored in the pointers of `holder`, or of all mappings.
void readBack(const Operation &operation, const Mapping &holder);
void readBack(const Operation &operation);

/// Rewrites the pointers to `host` or to `base`, which have come to the device, left it or moved.
/// An attached pointer stays as it is, unless it leads into `goneBlock`.
void redirect(const Operation &operation, Span host, const char *base,
              std::optional<const char *> goneBlock = {});
/// The same for those that lead from `holder` to itself.
void redirectWithin(const Operation &operation, const Mapping &holder);

/// The pointer at `slot`, brought up to date, or null if nothing is known of its copy.
const HeldPointer *heldPointerAt(const Operation &operation, const char *slot);
/// Whether the byte is in a vector or a span whose copy kernels have not changed. The host's is
/// then the one to go by, as for a plain array.
bool followsHost(const Operation &operation, const void *byte);
/// See gw_member_descriptor.
bool readDescriptor(const Operation &operation, Span slot, char *value);
/// Gives the copy of a pointer or a descriptor the host's value, but with the address `device`.
void storePointer(const Operation &operation, const Mapping &holder, Span slot, const char *device,
                  const char *name);
/// For the last detach. The copy gets the host's value, unless a kernel has changed it.
void releasePointer(const Operation &operation, Span slot, bool staysTranslated, const char *name);
/// The device's address for a pointer of the host, or that pointer if its target is not staying.
char *lastingAddressOf(PresentTable &table, char *pointer);
/// The host's address for one on the device, which may be just past the end of present data.
char *hostAddressOf(PresentTable &table, char *address);

} // namespace gangway::runtime
