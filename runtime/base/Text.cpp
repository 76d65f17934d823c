#include "runtime/base/Text.h"

#include "runtime/base/Status.h"

#include <bit>

namespace gangway::runtime {
namespace {

/// The length of the UTF-8 sequence of several bytes that `text` starts with, or 0.
int sequenceLength(const char *text) {
  const int length = std::countl_one(static_cast<unsigned char>(*text));
  for (int i = 1; i < length; ++i)
    if ((text[i] & 0xc0) != 0x80)
      return 0;
  if (length < 2 || length > 4)
    return 0;
  char32_t code = *text & (0x7f >> length);
  for (int i = 1; i < length; ++i)
    code = code << 6 | (text[i] & 0x3f);
  constexpr std::array<char32_t, 3> least{0x80, 0x800, 0x10000};
  const bool isSurrogate = code >= 0xd800 && code <= 0xdfff;
  return code >= least[length - 2] && code <= 0x10ffff && !isSurrogate ? length : 0;
}

} // namespace

std::string jsonString(const char *text) {
  std::string quoted = "\"";
  while (*text) {
    const auto byte = static_cast<unsigned char>(*text);
    const int length = sequenceLength(text);
    if (length == 0 && (byte < ' ' || byte > '~' || byte == '"' || byte == '\\'))
      quoted += format("\\u%04x", byte);
    else
      quoted.append(text, std::max(length, 1));
    text += std::max(length, 1);
  }
  return quoted + '"';
}

std::string extentText(const std::array<std::int64_t, 3> &extent) {
  std::string text = std::to_string(extent[0]);
  if (extent[1] > 1 || extent[2] > 1)
    text += format("x%ld", extent[1]);
  if (extent[2] > 1)
    text += format("x%ld", extent[2]);
  return text;
}

} // namespace gangway::runtime
