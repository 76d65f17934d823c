// Wrong: `pivot` is an element of `row`, which the loop changes.
// names: pivot row
static void divide(double *row, const int *place, int n, const double &pivot) {
#pragma acc kernels copy(row[0:n])
  for (int i = 0; i < n; i++)
    row[place[i]] /= pivot;
}

int main() {
  double row[3] = {2, 4, 6};
  const int place[3] = {1, 0, 2};
  divide(row, place, 3, row[1]);
}
