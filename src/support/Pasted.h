// The quotes, dashes and spaces that web pages and word processors put in the place of plain ones.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>

namespace gangway {

struct Pasted {
  std::size_t offset = 0;
  std::size_t bytes = 0;
  char32_t code = 0;
  llvm::StringRef name;
  llvm::StringRef plain; ///< What was meant; empty for one that cannot be seen.

  /// Clang and Flang both read it as a space.
  [[nodiscard]] bool isHarmless() const { return code == U'\u00a0' && bytes == 2; }
  /// "holds an en dash (U+2013), ...; type '-' in its place", to follow the name of the text.
  [[nodiscard]] std::string complaint() const;
};

/// The first in `text` from the offset `from`. Bytes that are not UTF-8 are taken as Windows-1252.
std::optional<Pasted> findPasted(llvm::StringRef text, std::size_t from = 0);
/// The same for a directive, leaving out its strings and what follows any of `comments`.
std::optional<Pasted> findPastedInCode(llvm::StringRef text,
                                       llvm::ArrayRef<llvm::StringRef> comments);
/// `text` as it was meant.
std::string withoutPasted(llvm::StringRef text);

} // namespace gangway
