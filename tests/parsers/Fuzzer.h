// What each fuzzer defines, and how it states a property. A finding is a crash.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/ErrorHandling.h>

#include <cstdint>

namespace gangway {

void fuzz(llvm::StringRef input);

inline void require(bool holds, const char *property) {
  if (!holds)
    llvm::reportFatalInternalError(property);
}

} // namespace gangway

// NOLINTBEGIN(misc-definitions-in-headers): one file of each fuzzer includes this.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t *bytes, std::size_t size) {
  gangway::fuzz({reinterpret_cast<const char *>(bytes), size});
  return 0;
}

/// LLVM's allocators poison memory in our instrumented code, and its libraries never clear that.
extern "C" const char *__asan_default_options() { return "allow_user_poisoning=0"; }
// NOLINTEND(misc-definitions-in-headers)
