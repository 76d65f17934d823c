// The input is a marker's text, and also a name in one. Neither may change on its way.
#include "Fuzzer.h"

#include "markers/Directive.h"

namespace gangway {

void fuzz(llvm::StringRef input) {
  if (const std::optional<Directive> directive = decode(input)) {
    const std::string text = encode(*directive);
    const std::optional<Directive> again = decode(text);
    require(again && encode(*again) == text, "a directive survives its encoding");
  }

  Directive named;
  named.location.file = input;
  const std::string text = encode(named);
  require(!llvm::StringRef(text).contains('\0'), "the text is a C string");
  const std::optional<Directive> again = decode(text);
  require(again && again->location.file == input, "a name keeps its bytes");
}

} // namespace gangway
