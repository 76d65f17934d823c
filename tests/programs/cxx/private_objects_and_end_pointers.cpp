// Private objects are constructed and destroyed, and a vector's end stays one past its data.
#include <cassert>
#include <vector>

struct Tagged {
  explicit Tagged(int tag = 7) : tag(tag) {}
  int tag, uses = 0;
};

template <typename Value>
struct Buffer {
  Value *cells = new Value[3]{1, 2, 3};
  ~Buffer() { delete[] cells; }
};

int main() {
  constexpr int n = 40;
  Tagged tagged(1);
  Buffer<int> buffer;
  int grid[n][2] = {}, counts[n], one = 0;
#pragma acc parallel loop collapse(2) private(tagged, buffer)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 2; j++) {
      buffer.cells[0] = i;
      if (j == 0) continue;
      grid[i][j] = tagged.tag + buffer.cells[0] + buffer.cells[2];
    }
#pragma acc serial private(tagged) copy(one)
  {
    one = tagged.tag;
#pragma acc loop seq private(tagged)
    for (int i = 0; i < n; i++) counts[i] = ++tagged.uses;
  }
  assert(grid[n - 1][1] == 7 + n - 1 + 3 && one == 7 && counts[n - 1] == n);
  assert(tagged.tag == 1 && buffer.cells[0] == 1);

  std::vector<double> values(n, 1);
#pragma acc data copy(values.data()[0 : n])
  {
#pragma acc serial
    for (double &value : values) value *= 2;
#pragma acc parallel loop
    for (int i = 0; i < n; i++) values[i] += values.size();
  }
  assert(values[0] == 2 + n && values[n - 1] == 2 + n);
}
