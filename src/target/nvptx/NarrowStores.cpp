// LLVM stores the low bits of a register by naming the whole of it, as PTX allows. But if that
// holds the result of real arithmetic, ptxas converts its value to an integer. So the bits are
// taken first.
#include "target/nvptx/Steps.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace gangway::nvptx {
namespace {

/// 0 for what is no register of numbers.
unsigned bitsOf(StringRef operand) {
  return StringSwitch<unsigned>(operand.rtrim("0123456789"))
      .Case("%rs", 16)
      .Case("%r", 32)
      .Case("%rd", 64)
      .Default(0);
}

/// `line` is as in `\tst.global.v2.b8 \t[%rd1], {%rs1, %rs2};`.
std::string withExplicitBits(StringRef line) {
  const auto [place, rest] = line.split("], ");
  unsigned stored = 0;
  if (!to_integer(place.split(' ').first.rsplit('.').second.drop_front(), stored, 10))
    return line.str();
  std::string before;
  SmallVector<std::string> values;
  for (const StringRef value : split(rest.split(';').first.trim("{}"), ", ")) {
    const unsigned bits = bitsOf(value);
    if (bits <= stored) {
      values.push_back(value.str());
      continue;
    }
    values.push_back("%bits" + utostr(values.size()));
    before += formatv(".reg .b{0} {1}; cvt.u{0}.u{2} {1}, {3}; ", bits == 32 ? 16 : 32,
                      values.back(), bits, value);
  }
  if (before.empty())
    return line.str();
  const std::string list = join(values, ", ");
  return "\t{ " + before + place.ltrim().str() + "], " +
         (rest.starts_with("{") ? "{" + list + "}" : list) + "; }";
}

} // namespace

SmallString<0> withExplicitNarrowing(StringRef ptx) {
  SmallString<0> text;
  for (size_t mark = 0; (mark = ptx.find("\n\tst.")) != StringRef::npos;) {
    const size_t end = ptx.find('\n', mark + 1);
    text.append({ptx.take_front(mark + 1), withExplicitBits(ptx.slice(mark + 1, end))});
    ptx = ptx.substr(end);
  }
  return {text, ptx};
}

} // namespace gangway::nvptx
