// Lets one text of PTX serve several levels. A line may end in comments, each of which holds what a
// later level has in its place.
#include "target/nvptx/Steps.h"

#include <llvm/ADT/StringExtras.h>

using namespace llvm;

namespace gangway::nvptx {

constexpr StringLiteral laterForm = "// From sm_";

std::string fromLevel(unsigned level, const Twine &form) {
  return (" " + laterForm + Twine(level) + ":\t" + form).str();
}

SmallString<0> withFormsOf(unsigned level, StringRef ptx) {
  SmallString<0> text;
  for (size_t mark = 0; (mark = ptx.find(laterForm)) != StringRef::npos;) {
    const size_t start = ptx.rfind('\n', mark) + 1;
    const size_t end = ptx.find('\n', mark);
    StringRef chosen = ptx.slice(start, mark);
    for (StringRef form : split(ptx.slice(mark + laterForm.size(), end), laterForm))
      if (unsigned from = 0;
          !form.consumeInteger(10, from) && form.consume_front(":") && from <= level)
        chosen = form;
    text.append({ptx.take_front(start), chosen});
    ptx = ptx.substr(end);
  }
  return {text, ptx};
}

} // namespace gangway::nvptx
