// What Fortran's external procedures take, and what calls give them. With no interface, only the
// link sees both, so each object carries its side in a section that is not loaded.
#pragma once

#include "support/Diagnostics.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringRef.h>

#include <vector>

namespace gangway {

constexpr llvm::StringLiteral externalCallsSection = ".gangway.calls";

/// An external procedure, or a call of one. Stored objects depend on these numbers.
struct Signature {
  enum class Passing : std::uint8_t { Address, Value, Descriptor };
  enum class Place : std::uint8_t { Unknown, Host, Device };
  struct Argument {
    std::string name; ///< Empty for an expression.
    Passing passing = Passing::Address;
    Place place = Place::Unknown;
  };

  std::string symbol;
  std::string name;
  Location location;
  bool isCall = false;
  bool isLaunch = false; ///< A kernel, or a call with chevrons.
  std::vector<Argument> arguments{};
  bool isBindC = false;
};

/// Reports how `call` does not suit `procedure`.
void checkCall(const Signature &call, const Signature &procedure, Diagnostics &diagnostics);

/// The assembly that puts them in the section.
std::string assemblyFor(llvm::ArrayRef<Signature> signatures);
/// Checks each call in a program's section against its procedure. One that the link `defines`, and
/// that is not there, was written in another language.
void checkExternalCalls(llvm::StringRef section, llvm::function_ref<bool(llvm::StringRef)> defines,
                        Diagnostics &diagnostics);

} // namespace gangway
