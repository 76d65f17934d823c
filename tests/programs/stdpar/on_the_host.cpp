// What no kernel can do is done by the serial algorithm.
// test-flags: -stdpar
// test-no-kernels
#include "check.h"
#include <list>
#include <memory>
#include <string>

int main() {
  std::list<int> list(100, 2);
  CHECK(std::reduce(par, ALL(list)) == 200);
  std::vector<int> numbers;
  std::copy(par, ALL(list), std::back_inserter(numbers));
  std::generate(par, ALL(numbers), [next = 0]() mutable { return next++; });
  std::for_each(std::execution::seq, ALL(numbers), [](int &x) { x *= 2; });
  CHECK(numbers.size() == 100 && numbers.back() == 198);

  std::vector<bool> flags(1000);
  std::fill(par, ALL(flags), true);
  CHECK(flags == std::vector<bool>(1000, true));
  std::vector<std::string> words{"pear", "fig", "a name that is too long to lie in the object"};
  std::sort(par, ALL(words));
  CHECK(words[1] == "fig");
  std::vector<std::unique_ptr<int>> owners(100);
  std::transform(par, ALL(numbers), owners.begin(), [](int x) { return std::make_unique<int>(x); });
  CHECK(*owners[50] == 100);
  CHECK(std::transform_reduce(par, ALL(numbers), std::string(), std::plus<>(), [](int) { return std::string("x"); }).size() == 100);
  return failures;
}
