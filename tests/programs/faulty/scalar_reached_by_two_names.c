// names: factor values
double factor = 2;

int main(void) {
  double *values = &factor;
#pragma acc kernels
  for (int i = 0; i < 1; i++) {
    values[i] *= factor;
    values[i] += factor;
  }
  return 0;
}
