// The dependence test that compiled programs call before a loop that could not be proved parallel.
#include "abi/LinearSolver.h"
#include "abi/gangway_dependence.h"

#include <string_view>

namespace {

/// A region asks the same questions each time that it runs, and solving takes microseconds.
struct Answer {
  std::vector<std::int64_t> entries;
  std::int64_t unknowns = 0, nonzero = 0;
  bool solvable = true;
};
constexpr std::size_t keptAnswers = 1024;

} // namespace

int32_t gw_may_be_solved(const int64_t *entries, int64_t rows, int64_t unknowns, int64_t nonzero) {
  // Never freed, since the program's static destructors may hold regions.
  thread_local auto *answers = new std::array<Answer, keptAnswers>;
  const std::span all(entries, static_cast<std::size_t>(rows * (unknowns + 1)));
  const std::string_view bytes(reinterpret_cast<const char *>(entries), all.size_bytes());
  Answer &answer = answers->at(std::hash<std::string_view>()(bytes) % keptAnswers);
  if (answer.unknowns != unknowns || answer.nonzero != nonzero ||
      !std::ranges::equal(answer.entries, all))
    answer = {{all.begin(), all.end()},
              unknowns,
              nonzero,
              gangway::LinearSolver::mayBeSolved(all, unknowns, nonzero)};
  return answer.solvable ? 1 : 0;
}
