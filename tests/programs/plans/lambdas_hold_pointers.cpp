// The pointers and references that a lambda or a local object holds reach the device's data.
#include <cstdio>
#include <vector>

template <class Body> void forAll(int n, const Body &body) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++) body(i);
}

struct Span {
  int size;
  double *values;
};

int main() {
  int n = 1000, offset = 3, bad = 0;
  std::vector<double> x(n, 1), y(n, 2), z(n + offset, 0);
  double *px = x.data(), *py = y.data();
#pragma acc data copyin(px[0:n]) copy(py[0:n])
  {
    forAll(n, [=](int i) { py[i] += 0.5 * px[i] + offset; });
    forAll(n, [&](int i) { py[i] += px[i] * n; });
  }
  forAll(n, [&](int i) { z[i + offset] = y[i] + i; });
#pragma acc kernels
  for (size_t i = 0; i < x.size(); i++) x[i] = 2 * z[i + offset];
  Span span{n, py};
#pragma acc kernels
  for (int i = 0; i < span.size; i++) span.values[i] = -span.values[i];

  int counts[2] = {3, 0}, seen = 0;
  struct { int *first; } view{counts};
#pragma acc kernels // test-launches: serial-fallback (view points to counts)
  {
    counts[0] += 10;
    for (int i = 0; i < 4; i++) seen += view.first[0]; // test-launches: parallel-fallback (view points to counts)
  }
  bad += seen != 52;

  for (int i = 0; i < n; i++)
    bad += y[i] != -1005.5 || z[i + offset] != 1005.5 + i || x[i] != 2011 + 2 * i;
  std::printf("%d wrong\n", bad);
  return bad != 0;
}
