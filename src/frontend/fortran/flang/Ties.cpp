// Stops the build if a hook no longer fits Flang, and keeps the trace of the rows that fire.
#include "frontend/fortran/flang/Hooks.h"

#include <flang/Optimizer/Builder/CUFCommon.h>
#include <flang/Parser/source.h>
#include <llvm/Config/llvm-config.h>

#include <bitset>
#include <cstdlib>

namespace gangway::fortran {
namespace {

static_assert(LLVM_VERSION_MAJOR == 22,
              "no declaration checks ModFileHandler, the results of the hooks whose function is "
              "nullptr, or CookedText.cpp; compare them with the source of this Flang");

/// An overload of `fits` accepts a function of Flang's only if `Hook` can take its calls.
template <typename Hook>
struct Signature;

template <typename Result, typename First, typename... Rest>
struct Signature<Result(First, Rest...)> {
  static constexpr bool fits(std::nullptr_t) { return true; }
  static constexpr bool fits(Result (*)(First, Rest...)) { return true; }
  template <typename Class>
  static constexpr bool fits(Result (Class::*)(Rest...)) {
    return std::is_same_v<First, Class *>;
  }
  template <typename Class>
  static constexpr bool fits(Result (Class::*)(Rest...) const) {
    return std::is_same_v<First, const Class *>;
  }
};

#define HOOK(name, function, ...) static_assert(Signature<decltype(hooks::name)>::fits(function));
#include "frontend/fortran/flang/Ties.def"

/// The linker ignores a request to wrap a symbol that nothing uses. These references make it an
/// error for Flang to lack a row's symbol, or for us to lack its hook.
[[gnu::used, gnu::retain]] const void *const bothSides[] = {
#define HOOK(name, ...)                                                                            \
  reinterpret_cast<const void *>(&hooks::name), reinterpret_cast<const void *>(&original::name),
#include "frontend/fortran/flang/Ties.def"
};

constexpr const char *names[] = {
#define HOOK(name, ...) #name,
#define DROP(name, ...) #name,
#define WARN(name, ...) #name,
#include "frontend/fortran/flang/Ties.def"
};

} // namespace

void noteFired(Tie tie) {
  static const bool isTraced = std::getenv("GANGWAY_TRACE_FLANG") != nullptr;
  static std::bitset<std::size(names)> printed;
  const auto row = static_cast<std::size_t>(tie);
  if (!isTraced || printed.test(row))
    return;
  printed.set(row);
  llvm::errs() << "flang tie: " << names[row] << '\n';
}

} // namespace gangway::fortran
