// Under -gpu=managed, kernels reach containers and what `new` gives.
// test-flags: -gpu=managed
#include <memory>
#include <string>
#include <vector>

struct alignas(64) Cell {
  double value = 1;
};

// It is allocated before main starts.
static std::vector<double> offsets(100, 0.5);

int main() {
  std::vector<std::vector<double>> rows(100, std::vector<double>(50, 2));
  const auto cells = std::make_unique<Cell[]>(100);
  Cell *first = cells.get();
  double total = 0;
#pragma acc parallel loop reduction(+ : total)
  for (int i = 0; i < 100; i++) {
    for (int j = 0; j < 50; j++)
      rows[i][j] += first[i].value + offsets[i];
    total += rows[i].size();
  }
  // The library's own code frees what this file allocated, and the reverse.
  std::string text(1000, 'x');
  text += text;
  return rows[99][49] != 3.5 || total != 5000 || text.size() != 2000;
}
