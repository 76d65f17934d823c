// Messages and reports are written in OpenACC's words. One table gives OpenMP's for them, and
// Diagnostics and Listing apply it.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>

namespace gangway {

/// For all that is about no one directive, in a command that reads only OpenMP's.
void preferOpenMpWords();

/// While this lasts, the thread speaks of a directive of one kind.
class DirectiveWords {
public:
  explicit DirectiveWords(bool isOpenMp);
  DirectiveWords(const DirectiveWords &) = delete;
  DirectiveWords &operator=(const DirectiveWords &) = delete;
  ~DirectiveWords();

private:
  std::optional<bool> outer;
};

bool speaksOpenMp();
/// `text` in OpenMP's words, if the thread speaks those.
std::string reworded(std::string text);

/// The first word that a message has in single quotes.
inline llvm::StringRef firstQuoted(llvm::StringRef text) {
  return text.split('\'').second.split('\'').first;
}

} // namespace gangway
