// An array in `copyout` that the device reads before it sets it has the host's values.
int main(void) {
  enum { N = 50 };
  int scaled[N], sums[N], filled[N], wrong = 0;
  for (int i = 0; i < N; i++) scaled[i] = sums[i] = i;
#pragma acc parallel loop copyout(scaled)
  for (int i = 0; i < N; i++) scaled[i] *= 3;
#pragma acc data copyout(sums, filled)
  {
#pragma acc parallel loop
    for (int i = 0; i < N; i++) filled[i] = 2;
#pragma acc parallel loop
    for (int i = 0; i < N; i++) {
      for (int j = 0; j < i; j++) sums[i] += filled[j];
      sums[i] += filled[i];
    }
  }
  for (int i = 0; i < N; i++) wrong += scaled[i] != 3 * i || sums[i] != 3 * i + 2;
  return wrong;
}
