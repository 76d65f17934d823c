// Tells the user what the plan is: -Minfo in the vendor's layout, and warnings.
#pragma once

#include "plan/DataPlan.h"
#include "plan/Plan.h"

namespace gangway {

class Report {
public:
  /// With no stream it prints nothing.
  explicit Report(llvm::raw_ostream *out) : out(out) {}

  /// The data clauses of a directive.
  void addDirective(const Directive &directive);
  /// `targets` are gw_target bits.
  void addRegion(Facts &facts, const Plan &plan, llvm::ArrayRef<ImplicitData> implicit,
                 unsigned targets);
  /// Prints what has been added, by routine and line.
  void flush();

private:
  void addLoops(const Variant &variant);
  void addKernel(const Variant &variant, const KernelPlan &kernel, bool onCpu, const char *target);
  void add(const Directive &directive, unsigned line, std::string text);

  llvm::raw_ostream *out;
  llvm::MapVector<std::string, std::map<unsigned, std::vector<std::string>>,
                  std::map<std::string, unsigned>>
      routines;
};

/// Warns of each loop that is declared parallel but cannot be, or that certainly has a race.
void warnAboutLoops(Version &original, Diagnostics &diagnostics);

} // namespace gangway
