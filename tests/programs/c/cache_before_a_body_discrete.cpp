// A cache directive where a body is awaited is not that body: the next statement is.
template <typename Real>
static void scale(Real *v, int n) {
  Real weight[2] = {3, 4};
#pragma acc kernels copyin(weight) present(v[0 : n])
#pragma acc cache(weight[0 : 2])
#pragma acc loop independent
  for (int i = 0; i < n; i++)
    v[i] *= weight[i % 2];
}

int main() {
  constexpr int n = 64;
  double v[n];
  for (int i = 0; i < n; i++)
    v[i] = i;
#pragma acc data copy(v)
  {
    scale(v, n);
#pragma acc parallel loop collapse(2)
#pragma acc cache(v)
    for (int i = 0; i < 8; i++)
#pragma acc cache(v[8 * i : 8])
      for (int j = 0; j < 8; j++)
#pragma acc cache(v[8 * i + j])
        v[8 * i + j] += 1;
#pragma acc parallel loop
    {
#pragma acc cache(v)
      for (int i = 0; i < n; i++)
        if (i % 2)
#pragma acc cache(v[i])
          v[i] += 10;
    }
  }
  for (int i = 0; i < n; i++)
    if (v[i] != (3 + i % 2) * i + 1 + i % 2 * 10)
      return 1;
}
