#include "devicelib/Output.h"

#include "abi/gangway_simt.h"

#include <cstdio>
#include <utility>

namespace gangway::device {

std::uint32_t takeTickets(std::uint32_t count) {
  const gw_output *output = gw_simt_output();
  return output && output->slots ? __atomic_fetch_add(output->tickets, count, __ATOMIC_RELAXED) : 0;
}

[[gnu::noinline]] void send(Text &text, std::uint32_t ticket) {
  const std::uint16_t bytes = std::exchange(text.length, 0);
  const gw_output *output = gw_simt_output();
  if (!output) {
    gw_simt_write(text.stream, text.letters.data(), bytes);
    return;
  }
  if (!output->slots) {
    text.letters[bytes] = '\0';
    std::printf("%s", text.letters.data());
    return;
  }
  volatile gw_output_slot &slot = output->slots[ticket % GW_OUTPUT_SLOTS];
  // Each look at the host's memory crosses the bus, which the threads that have room need.
  for (std::uint32_t ahead = 0; (ahead = ticket - slot.turn) != 0;)
    for (const std::int64_t end = gw_simt_cycles() + (std::int64_t{64} * ahead);
         gw_simt_cycles() < end;) {
    }
  for (std::size_t i = 0; i * 8 < bytes; ++i) {
    std::uint64_t word = 0;
    __builtin_memcpy(&word, __builtin_assume_aligned(&text.letters[i * 8], 8), sizeof word);
    slot.text[i] = word;
  }
  slot.bytes = bytes;
  slot.stream = text.stream;
  gw_simt_fence(GW_FENCE_SYSTEM);
  slot.turn = ticket + 1;
}

} // namespace gangway::device
