// A scalar that only lies next to an array is not taken to be a part of it.
static void shift(double *values, const int *place, int n, const double &by) {
#pragma acc kernels copy(values[0:n])
  for (int i = 0; i <= n; i++)
    if (place[i] >= 0)
      values[i] += by;
#pragma acc kernels copy(values[0:n])
  for (int i = 0; i < n; i++) // test-launches: serial (places may repeat)
    values[place[i]] += by;
}

int main() {
  double all[5] = {100, 1, 2, 3, 10};
  const int place[4] = {2, 0, 1, -1};
  shift(all + 1, place, 3, all[4]);
  shift(all + 1, place, 3, all[0]);
  return all[1] != 221 || all[2] != 222 || all[3] != 223;
}
