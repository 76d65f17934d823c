// OpenACC's directives and clauses as tables, and the rules that need no types.
#pragma once

#include "frontend/c/Syntax.h"

namespace gangway::c {

struct DirectiveName {
  llvm::StringRef first, second; ///< The second word may be empty.
  Construct construct;
  bool combined = false;
  /// As Pragma::isOld. The name of a Clause is also its directive's first clause.
  enum class Age : std::uint8_t { Standard, Old, Clause } age = Age::Standard;
};
/// A name of two words comes before any name that is its first word alone.
llvm::ArrayRef<DirectiveName> directiveNames();

struct ClauseName {
  /// What may follow the name.
  enum class Form : std::uint8_t {
    Nothing,
    Variables,
    Condition,
    OptionalCondition,
    Integer,
    OptionalInteger,
    Integers,
    Anything, ///< Or nothing.
    Special,  ///< A grammar of its own.
  };
  llvm::StringRef name;
  Keyword keyword;
  Form form;
  unsigned constructs; ///< A bit for each Construct that takes it.
  bool isOld = false;  ///< Only the older directives take it.

  [[nodiscard]] bool suits(const Pragma &pragma) const;
};
llvm::ArrayRef<ClauseName> clauseNames();

/// Keeps the clauses that apply to the device type in force, and checks them against each other.
bool settleClauses(Pragma &pragma, const Settings &settings, const Reporter &report);

} // namespace gangway::c
