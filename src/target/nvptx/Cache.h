// Keeps compiled GPU code between links, in GANGWAY_CACHE or else the user's cache folder.
//
// Any number of links may share it. An entry that is missing, damaged or unwritable is only a miss.
// A folder that is another user's, or that anyone may write to, is not used.
#pragma once

#include "target/DeviceLink.h"
#include "target/Image.h"

namespace gangway::nvptx {

class Cache {
public:
  /// `settings` is all that the code depends on, besides the tools and each part's bitcode.
  Cache(const Toolkit &toolkit, llvm::StringRef settings);
  Cache(const Cache &) = delete;
  Cache &operator=(const Cache &) = delete;
  /// Removes old entries now and then.
  ~Cache();

  /// These may be called from any thread.
  [[nodiscard]] std::optional<std::vector<GpuCode>> find(llvm::StringRef bitcode) const;
  void store(llvm::StringRef bitcode, llvm::ArrayRef<GpuCode> code) const;

private:
  [[nodiscard]] std::string pathOf(llvm::StringRef bitcode) const;

  std::string folder; ///< Empty if there is no cache.
  std::string identity;
};

} // namespace gangway::nvptx
