#include "support/FileNames.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

using namespace llvm;

namespace gangway {

std::string nameOfIncluded(StringRef path, StringRef workingFolder) {
  SmallString<256> plain(path);
  sys::path::remove_dots(plain);
  StringRef name = plain;
  if (!workingFolder.empty())
    name.consume_front((workingFolder + "/").str());
  return name.str();
}

std::string nameOfIncluded(StringRef path) {
  SmallString<256> folder;
  return nameOfIncluded(path, sys::fs::current_path(folder) ? StringRef() : folder.str());
}

} // namespace gangway
