// Clauses name some members of an object that is not on the device. The others are copied too.
struct Filter {
  double weights[3] = {1, 2, 3};
  double gain = 2, shift = 5;
  int n = 100;
  double *values = new double[100]();
  double total = 0;

  void apply() {
#pragma acc parallel loop copy(values[0 : n]) copyin(gain, weights)
    for (int i = 0; i < n; i++)
      values[i] += gain * weights[i % 3] + shift;
  }
  void sum() {
#pragma acc parallel loop copyin(values[0 : n]) copy(total) reduction(+ : total) // test-launches: parallel serial (a first kernel comes before the loop)
    for (int i = 0; i < n; i++)
      total += values[i] - shift;
  }
};

int main() {
  Filter filter;
  filter.apply();
  filter.sum();
  return filter.total != 2 * (33 * 6 + 1);
}
