// A loop that uses the running value of a reduction has its serial meaning. One whose variable is
// reset by each iteration needs no order.
// test-flags: -w
enum { N = 60 };

int main(int count, char **words) {
  static int packed[N * N], sums[N], product[N][N];
  const int n = N * count;
  int next = 0, total = 5, sum = 1000, wrong = 0;
#pragma acc parallel loop reduction(+:next) copy(packed)
  for (int j = 0; j < n; j++)
#pragma acc loop reduction(+:next)
    for (int i = 0; i < 2; i++) packed[next++] = j - i;
#pragma acc parallel loop reduction(+:total) copyout(sums)
  for (int i = 0; i < n; i++) sums[i] = total += packed[2 * i];
  for (int i = 0; i < N; i++)
    wrong += packed[2 * i + 1] != i - 1 || sums[i] != 5 + i * (i + 1) / 2;
  wrong += next != 2 * N || total != sums[N - 1];

  for (int columns = 0; columns <= n; columns += n) {
#pragma acc kernels copy(product)
    for (int j = 0; j < n; j++)
      for (int i = 0; i < columns; i++) {
        for (int k = 0; k < n; k++) sum += i * j;
        product[j][i] = sum;
        sum = 0;
      }
    wrong += sum != (columns ? 0 : 1000);
  }
  return wrong || product[0][0] != 1000 || product[1][0] != 0 || product[3][5] != 15 * N;
}
