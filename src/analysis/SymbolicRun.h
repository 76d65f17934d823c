// Symbolic execution of single iterations of a nest.
//
// A value is a polynomial over what cannot be known, such as the region's inputs and its data. Two
// values that are equal here are equal in every run. A loop whose trip count is unknown is taken to
// have more than a few iterations.
#pragma once

#include "analysis/Facts.h"

#include <llvm/Analysis/PostDominators.h>

namespace gangway {

class SymbolicRun {
public:
  /// Names the branches that must be taken to reach a block, and that could not be decided.
  using PathCondition = unsigned;

  /// One iteration of a loop, or the region.
  struct Iteration {
    Iteration *parent = nullptr;
    const CountedLoop *loop = nullptr;
    Polynomial counter{}, trips{};
    PathCondition condition = 0;
    llvm::DenseMap<const llvm::Value *, Polynomial> values{};
    llvm::DenseMap<const llvm::BasicBlock *, std::optional<PathCondition>> paths{};

    /// This iteration or the one around it that belongs to `outer`.
    Iteration &of(const CountedLoop *outer);
  };

  explicit SymbolicRun(Facts &facts) : facts(facts), after(facts.nest.function) {}

  Iteration &region() { return iterations.front(); }
  /// The iteration `counter` of a loop that `parent` reaches.
  Iteration &enter(Iteration &parent, const CountedLoop &loop, Polynomial counter);

  Polynomial tripsOf(const CountedLoop &loop, Iteration &parent);
  Polynomial valueOf(llvm::Value *value, Iteration &in);
  /// For an access with an offset. Each copy of a private variable has addresses of its own.
  Polynomial addressOf(const Access &access, Iteration &in);
  /// For a block of the iteration's own, or the header of an inner loop. None if it does not run.
  std::optional<PathCondition> pathTo(const llvm::BasicBlock *block, Iteration &in);

private:
  using Terms = std::map<Polynomial::Monomial, std::int64_t>;
  /// What makes an unknown the same as another.
  using Identity = std::tuple<std::array<const void *, 3>, unsigned, std::vector<Terms>>;

  Polynomial unknown(Identity identity);
  Polynomial evaluate(const Polynomial &polynomial, Iteration &in);
  Polynomial execute(llvm::Instruction &instruction, Iteration &in);
  Polynomial executeLoad(llvm::LoadInst &load, Iteration &in);
  std::optional<PathCondition> pathAlong(const llvm::BasicBlock *from, const llvm::BasicBlock *to,
                                         Iteration &in);
  std::optional<PathCondition> findPath(const llvm::BasicBlock *block, Iteration &in);
  bool isUnchanged(const llvm::LoadInst &load, const CountedLoop *scope);

  Facts &facts;
  llvm::PostDominatorTree after;
  std::deque<Iteration> iterations{1};
  std::map<Identity, unsigned> unknowns;
  llvm::DenseMap<std::pair<const llvm::Value *, const CountedLoop *>, bool> unchanged;
  unsigned depth = 0;
};

} // namespace gangway
