// A loop that uses the running value of a reduction has its serial meaning. One whose variable is
// reset by each iteration needs no order.
// test-flags: -w
enum { N = 60 };

int main(int count, char **words) {
  static int packed[N * N], sums[N], product[N][N];
  const int n = N * count;
  int next = 0, total = 5, sum = 1000, wrong = 0;
#pragma acc parallel loop reduction(+:next) copy(packed) // test-launches: parallel serial (a last kernel follows the nest)
  for (int j = 0; j < n; j++)
#pragma acc loop reduction(+:next)
    for (int i = 0; i < 2; i++) packed[next++] = j - i;
#pragma acc parallel loop reduction(+:total) copyout(sums) // test-launches: serial (a running sum)
  for (int i = 0; i < n; i++) sums[i] = total += packed[2 * i];
  for (int i = 0; i < N; i++)
    wrong += packed[2 * i + 1] != i - 1 || sums[i] != 5 + i * (i + 1) / 2;
  wrong += next != 2 * N || total != sums[N - 1];

  static struct { int a, b, c; } all[N], odd[N];
  for (int i = 0; i < N; i++) all[i].c = i;
  next = 0;
#pragma acc parallel loop reduction(+:next) copy(odd) // test-launches: serial (a running count)
  for (int i = 0; i < n; i++)
    if (i % 2) odd[next++] = all[i];
  wrong += next != N / 2 || odd[next - 1].c != N - 1;

  // A flag is no sum: it tells each gang to fill its own table.
  int first = 1, table[16] = {0};
#pragma acc parallel loop gang firstprivate(first, table) copyout(packed) // test-launches: parallel one-gang (first is carried)
  for (int i = 0; i < n * N; i++) {
    if (first)
      for (int k = 0; k < 16; k++) table[k] = k + 1;
    first = 0;
    packed[i] = table[i % 16];
  }
  for (int i = 0; i < N * N; i++) wrong += packed[i] != i % 16 + 1;

  for (int columns = 0; columns <= n; columns += n) {
#pragma acc kernels copy(product) // test-launches: serial (code after the nest)
    for (int j = 0; j < n; j++) // test-launches: parallel
      for (int i = 0; i < columns; i++) {
        for (int k = 0; k < n; k++) sum += i * j;
        product[j][i] = sum;
        sum = 0;
      }
    wrong += sum != (columns ? 0 : 1000);
  }
  return wrong || product[0][0] != 1000 || product[1][0] != 0 || product[3][5] != 15 * N;
}
