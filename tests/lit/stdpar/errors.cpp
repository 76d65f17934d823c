// What a kernel cannot reach or run is named, with the line of the algorithm's call.
// RUN: gwc++ -stdpar=emu %s -o %t
// RUN: not %t 2>&1 | FileCheck %s --check-prefix=DATA
// RUN: not gwc++ -stdpar=emu -DPRINTS %s -o %t 2>&1 | FileCheck %s --check-prefix=CODE --implicit-check-not=.h:
#include <algorithm>
#include <execution>
#include <iostream>
#include <vector>

int main() {
  std::vector<int> keys(100);
  int table[10] = {};
  int *weights = table;
  // DATA: errors.cpp:[[@LINE+1]]: error: the data that 'for_each.weights' points to is not on device 0, {{.*}} allocate it dynamically, which makes it managed
  std::for_each(std::execution::par, keys.begin(), keys.end(), [weights](int &key) { key = weights[key]; });
#ifdef PRINTS
  // CODE: errors.cpp:[[@LINE+3]]: error: {{.*}} is input or output, which cannot run on a device
  // CODE: errors.cpp:[[@LINE+1]]: note: in kernel 'main_[[@LINE+1]]_gpu'
  std::for_each(std::execution::par, keys.begin(), keys.end(),
                [](int key) { std::cout << key; });
#endif
}
