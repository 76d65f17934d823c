#include "support/Spelling.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

using namespace llvm;

namespace gangway {

std::string suggestion(StringRef word, ArrayRef<StringRef> known) {
  // Any word may have two slips, and a long one may have one in every three letters.
  size_t limit = std::max<size_t>(2, word.size() / 3) + 1;
  StringRef nearest;
  for (const StringRef candidate : known) {
    unsigned distance = word.edit_distance_insensitive(candidate);
    // Two letters that have changed places are one slip.
    distance -= distance == 2 && std::ranges::is_permutation(word, candidate);
    if (distance < limit && distance < word.size()) {
      limit = distance;
      nearest = candidate;
    }
  }
  return nearest.empty() ? "" : "; did you mean '" + nearest.str() + "'?";
}

bool resemblesDirective(StringRef text, StringRef sentinel, ArrayRef<StringRef> directives) {
  const auto startsWithDirective = [&](StringRef rest) {
    rest = rest.ltrim(" \t$&_:-");
    const StringRef name = rest.take_while([](char each) { return isAlnum(each) || each == '_'; });
    return is_contained(directives, name) && !rest.drop_front(name.size()).ltrim().starts_with("=");
  };
  text = text.ltrim(" \t!$#%&_");
  text.consume_front("open");
  if (text.starts_with(sentinel) && startsWithDirective(text.drop_front(sentinel.size())))
    return true;
  const StringRef word = text.take_while(isAlpha);
  return (word.edit_distance(sentinel) <= 1 || std::ranges::is_permutation(word, sentinel)) &&
         startsWithDirective(text.drop_front(word.size()));
}

} // namespace gangway
