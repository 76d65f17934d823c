#include "support/Pasted.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>

#include <array>

using namespace llvm;

namespace gangway {
namespace {

struct Lookalike {
  char32_t first, last;
  unsigned char windowsByte; ///< That of `first`, or 0.
  StringRef name, plain;
};

constexpr auto lookalikes = std::to_array<Lookalike>({
    {0x00a0, 0x00a0, 0xa0, "a no-break space", " "},
    {0x00ad, 0x00ad, 0xad, "a soft hyphen", ""},
    {0x2000, 0x200a, 0, "a typographic space", " "},
    {0x200b, 0x200d, 0, "a zero-width character", ""},
    {0x2010, 0x2012, 0, "a typographic hyphen", "-"},
    {0x2013, 0x2013, 0x96, "an en dash", "-"},
    {0x2014, 0x2014, 0x97, "an em dash", "-"},
    {0x2018, 0x2019, 0x91, "a typographic quote", "'"},
    {0x201c, 0x201e, 0x93, "a typographic quote", "\""},
    {0x202f, 0x202f, 0, "a narrow no-break space", " "},
    {0x2060, 0x2060, 0, "a zero-width character", ""},
    {0x2212, 0x2212, 0, "a minus sign", "-"},
    {0x2217, 0x2217, 0, "an asterisk operator", "*"},
    {0x3000, 0x3000, 0, "an ideographic space", " "},
    {0xfeff, 0xfeff, 0, "a byte-order mark", ""},
});

/// Describes the character at `offset`. It has no name unless it is a lookalike.
Pasted characterAt(StringRef text, std::size_t offset) {
  const UTF8 *start = text.bytes_begin() + offset;
  const UTF8 *next = start;
  UTF32 code = 0;
  const bool isUtf8 =
      convertUTF8Sequence(&next, text.bytes_end(), &code, strictConversion) == conversionOK;
  const std::size_t bytes = isUtf8 ? next - start : 1;
  for (const Lookalike &each : lookalikes) {
    // Windows-1252 has the quotes in pairs.
    if (const unsigned step = *start - each.windowsByte;
        !isUtf8 && each.windowsByte && step <= std::min<unsigned>(each.last - each.first, 1))
      return {offset, bytes, each.first + step, each.name, each.plain};
    if (isUtf8 && code >= each.first && code <= each.last)
      return {offset, bytes, code, each.name, each.plain};
  }
  return {offset, bytes, code, "", ""};
}

} // namespace

std::string Pasted::complaint() const {
  std::string remedy = "delete it";
  if (!plain.empty())
    remedy = "type a plain " + (plain == " " ? "space" : plain.str()) + " in its place";
  return ("holds " + name + " (U+" + utohexstr(code, false, 4) + "), as pasted text often does; " +
          remedy)
      .str();
}

std::optional<Pasted> findPasted(StringRef text, std::size_t from) {
  while (from < text.size()) {
    const Pasted found = characterAt(text, from);
    if (!found.name.empty())
      return found;
    from += found.bytes;
  }
  return std::nullopt;
}

std::optional<Pasted> findPastedInCode(StringRef text, ArrayRef<StringRef> comments) {
  std::optional<Pasted> harmless;
  for (std::size_t at = 0; at < text.size();) {
    if (any_of(comments, [&](StringRef start) { return text.substr(at).starts_with(start); }))
      break;
    if (text[at] == '"' || text[at] == '\'')
      if (const std::size_t end = text.find(text[at], at + 1); end != StringRef::npos)
        at = end;
    const Pasted found = characterAt(text, at);
    if (found.isHarmless() && !harmless)
      harmless = found;
    else if (!found.name.empty() && !found.isHarmless())
      return found;
    at += found.bytes;
  }
  return harmless;
}

std::string withoutPasted(StringRef text) {
  std::string meant;
  for (std::size_t at = 0; at < text.size();) {
    const Pasted found = characterAt(text, at);
    meant += found.name.empty() ? text.substr(at, found.bytes) : found.plain;
    at += found.bytes;
  }
  return meant;
}

} // namespace gangway
