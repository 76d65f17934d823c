// Copies in an array that is only in `copyout`, if the device is certain to read it before it sets
// it.
//
// The standard leaves such values undefined, so the program gets those of its serial form.
#pragma once

#include "analysis/Facts.h"

namespace gangway {

class UnsetData {
public:
  /// No construct of the markers' function may have been lowered.
  explicit UnsetData(llvm::MutableArrayRef<Marker> markers);

  /// Turns such clauses into `copy`, and warns. It must see the function's constructs in order,
  /// each before its data is mapped.
  void copyInWhatIsRead(Facts &facts, Diagnostics &diagnostics);

private:
  struct Candidate {
    Clause *clause;
    const Directive *directive;
    std::vector<const Marker *> first; ///< The constructs that nothing else comes before.
  };
  /// The `copyout` clauses whose data nothing can have set so far.
  llvm::DenseMap<const Clause *, Candidate> unset;
};

} // namespace gangway
