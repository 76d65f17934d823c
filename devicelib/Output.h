// The device's end of the ring that carries kernels' output. See abi/gangway_simt.h.
#pragma once

#include "abi/gangway_simt.h"

#include <array>
#include <cstdint>

namespace gangway::device {

/// What goes in one slot.
struct Text {
  /// The last letter is left for the zero that the driver's printf needs.
  static constexpr std::uint32_t capacity = sizeof(gw_output_slot::text) - 1;

  alignas(std::uint64_t) std::array<char, capacity + 1> letters;
  std::uint16_t length = 0;
  std::uint16_t stream = GW_STANDARD_OUTPUT;

  [[nodiscard]] bool isFull() const { return length == capacity; }
};

/// The first of `count` tickets, whose texts no other thread's comes between. Each must be sent.
std::uint32_t takeTickets(std::uint32_t count);
/// Leaves `text` empty.
void send(Text &text, std::uint32_t ticket);

} // namespace gangway::device
