// A loop template runs lambdas whose pointers, references, objects and `this` lead to present data.
#include <vector>

template <typename Body> void forall(int n, const Body &body) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++) body(i);
}

constexpr int n = 150;
struct View { int *cells; int stride; };
struct Scaler {
  int factor;
  int *cells;
  void run() {
#pragma acc data copyin(this[0:1]) present(cells[0:n])
    forall(n, [this](int i) { cells[i] *= factor; });
  }
};

int main() {
  std::vector<int> storage(n, 1);
  int *a = storage.data(), step = 3, flags[n] = {};
  int *unmapped = new int, *none = nullptr;
  const int table[2] = {10, 20};
#pragma acc data copy(a[0:n])
  {
    forall(n, [=](int i) { a[i] += step + (unmapped == none); });
    for (step = 4; step < 6; step++)
      forall(n, [&](int i) { a[i] += step + table[i % 2], flags[i]++; });
    View view{a, 1};
    auto inner = [view](int i) { view.cells[i * view.stride] += i; };
    forall(n, [inner](int i) { inner(i); });
    Scaler{2, a}.run();
  }
  delete unmapped;
  int bad = a != storage.data();
  for (int i = 0; i < n; i++) bad += a[i] != 2 * (13 + 2 * table[i % 2] + i) || flags[i] != 2;
  return bad != 0;
}
