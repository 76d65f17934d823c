double bias = 1;

#pragma acc routine seq
double shifted(double x) { return x + bias; }

double scale_and_sum(int n, double *a, double by) {
  double sum = 0;
#pragma acc data copy(a[0:n])
  {
#pragma acc parallel loop async(1)
    for (int i = 0; i < n; i++)
      a[i] *= by;
#pragma acc wait(1)
#pragma acc kernels
    for (int i = 0; i < n; i++)
      a[i] += 1;
#pragma acc parallel loop reduction(+ : sum)
    for (int i = 0; i < n; i++)
      sum += shifted(a[i]);
  }
  return sum;
}
