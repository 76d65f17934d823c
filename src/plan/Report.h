// Tells the user what the plan is: -Minfo in the vendor's layout, and warnings.
#pragma once

#include "plan/DataPlan.h"
#include "plan/Plan.h"
#include "support/Listing.h"

namespace gangway {

class Report {
public:
  /// With no listing it only warns. `targets` are gw_target bits.
  Report(Listing *listing, unsigned targets) : listing(listing), targets(targets) {}

  /// The data clauses of a directive.
  void addDirective(const Directive &directive);
  void addRegion(Facts &facts, const Plan &plan, llvm::ArrayRef<ImplicitData> implicit);
  /// Says if arrays move on each pass of a loop of the host. It is a warning if they certainly do.
  void addRepeatedCopies(const Region &region, llvm::ArrayRef<ImplicitData> implicit,
                         Diagnostics &diagnostics);
  /// A function that has a `routine` directive, or that a region calls without one.
  void addRoutine(const llvm::Function &function);
  void addScalarTest(const Directive &directive, llvm::ArrayRef<const Capture *> scalars);

private:
  void addLoops(const Variant &variant);
  void addKernel(const Variant &variant, const KernelPlan &kernel, bool onCpu, const char *target);
  void add(const Directive &directive, unsigned line, std::string text);

  Listing *listing;
  unsigned targets;
};

} // namespace gangway
