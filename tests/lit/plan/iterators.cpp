// Loops over iterators are counted, though C++20 derives their comparisons from others.
// RUN: gwc++ -std=c++20 -acc=emu -Minfo=accel %s -o %t 2>&1 | FileCheck %s --implicit-check-not=warning
// RUN: %t
#include <vector>

int main() {
  std::vector<int> all(100, 1);
  // CHECK-COUNT-4: #pragma acc loop gang, vector
#pragma acc parallel loop
  for (int &each : all)
    each += 1;
#pragma acc parallel loop
  for (auto place = all.begin(); place != all.end(); ++place)
    *place += 2;
#pragma acc parallel loop
  for (auto place = all.begin(); place < all.end(); place += 2)
    *place += 4;
#pragma acc parallel loop
  for (auto place = all.begin(); all.begin() + 9 >= place; ++place)
    *place += 8;
  for (int i = 0; i < 100; i++)
    if (all[i] != 4 + 4 * (i % 2 == 0) + 8 * (i <= 9))
      return 1;
}
