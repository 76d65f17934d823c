// Every flag that the commands accept, with its effect and its line of help.
#pragma once

#include "driver/Options.h"
#include "support/Diagnostics.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <functional>

namespace gangway::driver {

/// One occurrence of a flag.
struct Use {
  Options &options;
  Diagnostics &diagnostics;
  llvm::ArrayRef<const char *> words; ///< As typed: one word, or two.
  llvm::StringRef value;
  std::string &language; ///< The `-x` in force.
};

struct Flag {
  enum class Form : std::uint8_t {
    Alone,            ///< `-c`
    Joined,           ///< `-Wl,VALUE`
    Separate,         ///< `-Xlinker VALUE`
    JoinedOrSeparate, ///< `-IVALUE` or `-I VALUE`
    EqualsOrSeparate, ///< `-tp=VALUE` or `-tp VALUE`
    OptionalList,     ///< `-acc` or `-acc=VALUE`
  };
  std::vector<llvm::StringRef> spellings;
  Form form;
  std::function<void(const Use &)> apply;
  llvm::StringRef placeholder{}; ///< Stands for the value in the help.
  llvm::StringRef help{};        ///< Empty for a flag that the help leaves out.
};

llvm::ArrayRef<Flag> flagTable();

} // namespace gangway::driver
