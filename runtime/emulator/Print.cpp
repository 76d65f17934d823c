// The output of emulated kernels. They make their text as they do on a card, in the device library.
#include "abi/gangway_emulator.h"
#include "abi/gangway_simt.h"
#include "runtime/emulator/Block.h"

#include <cstdio>
#include <cstring>
#include <string>

using gangway::runtime::emulator::checkedString;

void gw_emu_print(std::int32_t stream, const char *text, std::uint32_t bytes) {
  std::fwrite(gw_emu_read(nullptr, const_cast<char *>(text), bytes), 1, bytes,
              stream == GW_STANDARD_ERROR ? stderr : stdout);
}

std::int32_t gw_emu_vprintf(const gw_site *site, const char *format, const char *arguments) {
  std::size_t offset = 0;
  const auto take = [&]<typename Value>(Value value) {
    offset = (offset + sizeof value - 1) / sizeof value * sizeof value;
    std::memcpy(static_cast<void *>(&value), arguments + offset, sizeof value);
    offset += sizeof value;
    return value;
  };
  std::string text;
  for (const char *next = checkedString(site, format); *next; ++next) {
    if (*next != '%')
      text += *next;
    else if (*++next == 's')
      text += checkedString(site, take(format));
    else
      text += std::to_string(take(0));
  }
  std::fputs(text.c_str(), stdout);
  return 0;
}
