// Decides whether two accesses can touch the same byte: by proof, or by a test for the host.
#pragma once

#include "analysis/Facts.h"
#include "analysis/Guards.h"

namespace gangway {

/// The arguments of gw_may_be_solved, as values that the host can compute.
struct System {
  std::vector<Polynomial> entries;
  size_t unknowns = 0, nonzero = 0;

  bool operator==(const System &) const = default;
};

/// Systems that the host must find to have no solution.
using Tests = std::vector<System>;
void addTests(Tests &tests, llvm::ArrayRef<System> more);

/// Which two executions of the accesses are compared. Both are in one execution of `scope`.
struct Iterations {
  enum class Order : std::uint8_t { Any, Different, Earlier };
  const CountedLoop &scope;
  /// How the first access's iteration of `loop` stands to the second's.
  Order order = Order::Any;
  const CountedLoop &loop = scope;
  /// If not null, the executions are anywhere in the region, and the second's loop is this one.
  const CountedLoop *secondLoop = nullptr;
  /// What cannot be proved is tested, even if the sample sizes fail.
  bool isAlwaysTested = false;
};

/// Under Assume::Disjoint an answer may rest on tests, which are added to `tests` if a typical run
/// would pass them. Answers are kept, so the nest must not change meanwhile.
class DependenceTest {
public:
  DependenceTest(Facts &facts, const Iterations &iterations, Assume assume, Tests &tests)
      : facts(facts), iterations(iterations), assume(assume), tests(tests) {}

  /// Whether the accesses never conflict.
  bool areApart(const Access &first, const Access &second);

private:
  using Atom = Polynomial::Atom;
  /// All that an answer depends on. In a long loop, many pairs of accesses ask the same.
  struct Question {
    std::array<const llvm::BasicBlock *, 2> blocks;
    bool isSymmetric = false;
    std::array<std::uint64_t, 2> bytes{};
    std::optional<std::map<Polynomial::Monomial, std::int64_t>> distance{};
    std::array<std::set<Atom>, 2> atoms{};

    auto operator<=>(const Question &) const = default;
  };

  [[nodiscard]] bool isSameInBoth(const llvm::Value *value) const;
  /// What may differ between the two executions gets a second atom.
  Polynomial inOtherIteration(const Polynomial &value);
  bool decide(const Access &first, const Access &second, const std::optional<Polynomial> &distance,
              bool isSymmetric);

  Facts &facts;
  Iterations iterations;
  Assume assume;
  Tests &tests;
  std::map<Atom, Polynomial> twins;
  std::map<Question, bool> answers;
};

/// Whether `value` is never below 0 in `block`, perhaps by a test as above.
bool isNeverNegative(Facts &facts, const Polynomial &value, const llvm::BasicBlock *block,
                     Tests &tests);

} // namespace gangway
