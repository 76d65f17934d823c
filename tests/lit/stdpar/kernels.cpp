// A counting iterator keeps wide accesses where it starts on a boundary, and the members of a
// managed object are read with no copy.
// RUN: gwc++ -stdpar=emu -std=c++20 -O2 %s -o %t
// RUN: env GANGWAY_ACC_NOTIFY=3 %t 2>&1 | FileCheck %s --implicit-check-not=load
#include <algorithm>
#include <execution>
#include <memory>
#include <ranges>
#include <vector>

struct Arrays {
  std::vector<float> x = std::vector<float>(50000, 1), y = x;
  void add(long start) {
    const auto all = std::views::iota(start, 50000L);
    std::for_each(std::execution::par, all.begin(), all.end(), [this](long i) { y[i] += x[i]; });
  }
};

int main() {
  const auto arrays = std::make_unique<Arrays>();
  // CHECK: kernel=add_15_gpu_wide emulated
  arrays->add(0);
  // CHECK-NEXT: kernel=add_15_gpu emulated
  arrays->add(1);
  return arrays->y[0] != 2 || arrays->y[1] != 3 || arrays->y.back() != 3;
}
