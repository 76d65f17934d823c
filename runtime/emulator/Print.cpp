// printf for emulated kernels, whose arguments come packed as CUDA's vprintf takes them.
#include "abi/gangway_emulator.h"
#include "runtime/core/Status.h"

#include <algorithm>
#include <cstdio>
#include <cstring>

using namespace gangway::runtime;

namespace {

class Printer {
public:
  Printer(const gw_site *site, const char *arguments) : site(site), arguments(arguments) {}

  std::string print(const char *pattern) {
    std::string text;
    while (*pattern) {
      const std::size_t plain = std::strcspn(pattern, "%");
      text.append(pattern, plain);
      pattern += plain;
      if (*pattern) {
        const std::size_t flags = std::strspn(pattern + 1, "-+ #0123456789.*hlLzjt");
        const std::size_t length = flags + (pattern[flags + 1] ? 2 : 1);
        text += convert({pattern, length});
        pattern += length;
      }
    }
    return text;
  }

  int taken = 0;

private:
  template <typename Value>
  Value take() {
    offset = (offset + sizeof(Value) - 1) / sizeof(Value) * sizeof(Value);
    Value value{};
    std::memcpy(static_cast<void *>(&value),
                gw_emu_read(site, const_cast<char *>(arguments) + offset, sizeof value),
                sizeof value);
    offset += sizeof value;
    ++taken;
    return value;
  }

  std::string convert(std::string specifier) {
    for (std::size_t star = 0; (star = specifier.find('*')) != std::string::npos;)
      specifier.replace(star, 1, std::to_string(take<int>()));
    const char kind = specifier.back();
    if (std::strchr("aAeEfFgG", kind))
      return format(specifier.c_str(), take<double>());
    if (kind == 's')
      return convertString(specifier);
    if (kind == 'p')
      return format(specifier.c_str(), take<void *>());
    if (!std::strchr("cdiouxX", kind))
      return specifier == "%%" ? "%" : specifier;
    if (specifier.find_first_of("lzjt") != std::string::npos)
      return format(specifier.c_str(), take<long>());
    return format(specifier.c_str(), take<int>());
  }

  /// With a precision, the string need not end with a zero.
  std::string convertString(const std::string &specifier) {
    char *device = take<char *>();
    const std::size_t dot = specifier.find('.');
    const std::size_t most =
        dot == std::string::npos ? dot : std::strtoul(&specifier[dot + 1], nullptr, 10);
    std::string text = device ? "" : "(null)";
    while (device && text.size() < most) {
      const char letter = *static_cast<char *>(gw_emu_read(site, device++, 1));
      if (!letter)
        break;
      text += letter;
    }
    return format(specifier.c_str(), text.c_str());
  }

  const gw_site *site;
  const char *arguments;
  std::size_t offset = 0;
};

} // namespace

std::int32_t gw_emu_vprintf(const gw_site *site, const char *format, const char *arguments) {
  Printer printer(site, arguments);
  const std::string text = printer.print(gw_emu_string(site, format));
  std::fwrite(text.data(), 1, text.size(), stdout);
  return printer.taken;
}
