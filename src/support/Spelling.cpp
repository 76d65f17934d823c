#include "support/Spelling.h"

using namespace llvm;

namespace gangway {

std::string suggestion(StringRef word, ArrayRef<StringRef> known) {
  // Two edits cover swapped letters; a long word may have one in every three.
  size_t limit = std::max<size_t>(2, word.size() / 3) + 1;
  StringRef nearest;
  for (const StringRef candidate : known) {
    const unsigned distance = word.edit_distance_insensitive(candidate);
    if (distance < limit && distance < word.size()) {
      limit = distance;
      nearest = candidate;
    }
  }
  return nearest.empty() ? "" : "; did you mean '" + nearest.str() + "'?";
}

} // namespace gangway
