// The text of -Minfo, in the vendor's layout: by routine, and within that by line.
#pragma once

#include <llvm/Support/raw_ostream.h>

#include <map>
#include <string>
#include <vector>

namespace gangway {

class Listing {
public:
  /// An empty `text` adds nothing.
  void add(const std::string &routine, unsigned line, std::string text);
  /// Likewise, unless that line has the text already.
  void addOnce(const std::string &routine, unsigned line, std::string text);
  void print(llvm::raw_ostream &out) const;

private:
  using Lines = std::map<unsigned, std::vector<std::string>>;
  std::map<std::string, Lines> routines;
};

} // namespace gangway
