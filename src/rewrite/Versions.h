// Rewrites a nest until more of it can run in parallel.
//
// Each round of rewriting makes a new copy of the region's function, which is analysed afresh. The
// copies hold under Assume::Disjoint and some tests, so the original stays for when those fail.
#pragma once

#include "analysis/Dependence.h"
#include "analysis/Races.h"

namespace gangway {

using Verdicts = std::map<const CountedLoop *, Verdict>;
Verdicts judgeAll(Facts &facts, Assume assume);

struct Version {
  /// `original` is null for the first version.
  Version(const Nest &nest, bool safePointers, const Facts *original);

  Facts facts;
  std::vector<Race> races; ///< Only the first version has them.
  Verdicts verdicts;
};

/// What -Minfo says of a rewrite.
struct Remark {
  unsigned line;
  std::string text;
};

class Versions {
public:
  Versions(const Nest &nest, bool safePointers);
  Versions(const Versions &) = delete;
  Versions &operator=(const Versions &) = delete;
  ~Versions();

  /// Adds versions until no rewrite applies.
  void rewrite();
  /// Makes `fused`, if nests of the best version can be fused.
  void fuse();

  Version &original() { return all.front(); }
  Version &best() { return all.back(); }

  Tests tests; ///< What the rewrites rest on.
  std::vector<Remark> remarks;
  /// The scratch that they leave unwritten, and that must not have been on the device before.
  llvm::SetVector<const Capture *> absent;
  /// Further versions for the GPU, with tests and remarks of their own; or null.
  std::unique_ptr<Versions> fused;

private:
  explicit Versions(bool safePointers) : safePointers(safePointers) {}
  /// Adds the next fused version of `source`, if there is one.
  bool fuseOnce(Version &source);

  bool safePointers;
  std::deque<Nest> nests; ///< Of the copies.
  std::deque<Version> all;
};

} // namespace gangway
