// Kernels can recurse, allocate, and use containers and strings of their own.
#include <algorithm>
#include <array>
#include <cassert>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <numeric>
#include <openacc.h>
#include <vector>

namespace {

struct Shape {
  virtual ~Shape() = default;
  [[nodiscard]] virtual int sides() const = 0;
};
struct Square final : Shape {
  [[nodiscard]] int sides() const override { return 4; }
};

int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

int work(int i) {
  std::vector<int> values;
  for (int k = 0; k <= i; k++)
    values.push_back(k * 7 % 11);
  std::sort(values.begin(), values.end());
  assert(values.front() == 0);
  const auto boxed = std::make_unique<int>(fibonacci(i % 12));
  int *zeros = static_cast<int *>(std::calloc(i + 1, sizeof(int)));
  std::array<char, 8> text{};
  std::strcpy(text.data(), i % 2 ? "odd" : "even");
  const int result = std::accumulate(values.begin(), values.end(), values.at(i / 2)) + *boxed +
                     zeros[i] + std::abs(3 - i) + Square().sides() +
                     static_cast<int>(std::strlen(text.data())) + !std::strcmp(text.data(), "odd");
  std::free(zeros);
  return result;
}

} // namespace

int main() {
  constexpr int n = 70;
  int got[n];
  int onHost = -1;
#pragma acc parallel loop copyout(got)
  for (int i = 0; i < n; i++)
    got[i] = work(i);
#pragma acc serial copyout(onHost)
  onHost = acc_on_device(acc_device_host);
  for (int i = 0; i < n; i++)
    if (got[i] != work(i))
      return 1;
  return onHost == (acc_get_device_type() == acc_device_host) ? 0 : 2;
}

// test-differs: 50
