// names: factor values
double factor = 2;

int main(void) {
  double *values = &factor;
  int place[3] = {-1, 0, -1};
#pragma acc kernels copy(values[0:1])
  for (int i = 0; i < 3; i++)
    if (place[i] >= 0) {
      values[place[i]] *= factor;
      values[place[i]] += factor;
    }
  return 0;
}
