// A functor's pointers are followed, as a lambda's are.
#include <vector>

struct Axpy {
  const double *x;
  double *y;
  double a;
  void operator()(int i) const { y[i] += a * x[i]; }
};

struct Derived : Axpy {};

struct Squares {
  const std::vector<double> &values;
  int first;
  double operator()(int i) const { return values[first + i] * values[first + i]; }
};

template <typename Body>
void forAll(int n, const Body &body) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++)
    body(i);
}

template <typename Term>
double sumOf(int n, Term &&term) {
  double sum = 0;
#pragma acc parallel loop reduction(+ : sum)
  for (int i = 0; i < n; i++)
    sum += term(i);
  return sum;
}

int main() {
  const int n = 300;
  std::vector<double> xs(n, 2), ys(n, 1);
  double *x = xs.data(), *y = ys.data();
  forAll(n, Axpy{x, y, 3});
#pragma acc data copyin(x[0:n]) copy(y[0:n])
  forAll(n, Derived{{x, y, 1}});
  return ys != std::vector<double>(n, 9) || sumOf(n - 5, Squares{ys, 5}) != 81 * (n - 5);
}
