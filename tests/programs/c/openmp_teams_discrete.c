// OpenMP regions whose threads know their numbers, wait for each other and share a team's data.
// test-flags: -mp=gpu
#include <assert.h>
#include <omp.h>

enum { TEAMS = 6, MOST = 1024, N = 5000 };

static int threadNumber(void) { return omp_get_thread_num(); }

// A sum in a tree, as CUDA would have it. The team need not fill its block.
static void tree(int threads) {
  int sums[TEAMS], sizes[TEAMS];
#pragma omp target teams num_teams(TEAMS) thread_limit(threads) map(from : sums, sizes)
  {
    int parts[MOST];
#pragma omp parallel
    {
      const int me = threadNumber(), all = omp_get_num_threads(), team = omp_get_team_num();
      parts[me] = me + team;
      for (int step = MOST / 2; step > 0; step /= 2) {
#pragma omp barrier
        if (me < step && me + step < all)
          parts[me] += parts[me + step];
      }
      if (me == 0) {
        sums[team] = parts[0];
        sizes[team] = all;
      }
    }
  }
  for (int team = 0; team < TEAMS; team++)
    assert(sizes[team] == threads && sums[team] == threads * (threads - 1) / 2 + team * threads);
}

static void sharedScalars(void) {
  long total = 0;
  int best = -1, entered = 0, seen[TEAMS];
#pragma omp target teams num_teams(TEAMS) map(best, entered, seen) reduction(+ : total)
  {
    int chosen, flag, count = 0, largest = 0;
    double half = 1;
#pragma omp parallel num_threads(40)
    {
      flag = 0;
#pragma omp barrier
#pragma omp single
      flag = chosen = 7 + omp_get_team_num();
      assert(flag == chosen);
      int mine = 0;
#pragma omp for reduction(+ : count, half, total) reduction(max : largest)
      for (int i = 0; i < N; i++) {
        count += chosen;
        half += 0.5;
        total++;
        largest = i > largest ? i : largest;
        mine++;
      }
      assert(count == N * chosen && largest == N - 1 && half == 1 + N / 2 && mine == N / 40);
#pragma omp critical
      {
        entered = entered + 1;
#pragma omp critical(inner)
        best = chosen > best ? chosen : best;
      }
#pragma omp master
      seen[omp_get_team_num()] = count;
    }
  }
  assert(total == TEAMS * N && best == 6 + TEAMS && entered == 40 * TEAMS && seen[2] == 9 * N);
}

// Each thread has scratch of its own, which it finds by its numbers.
static void scratchOfEachThread(void) {
  int scratch[4][10], out[N], strays = 0;
  double sum = 0;
#pragma omp target teams distribute parallel for num_teams(4) num_threads(10) map(alloc : scratch) map(strays) reduction(+ : sum)
  for (int i = 0; i < N; i++) {
    int *own = &scratch[omp_get_team_num()][omp_get_thread_num()];
    *own = i;
    out[i] = *(volatile int *)own;
    sum += i;
    if (omp_get_num_teams() != 4 || omp_get_num_threads() != 10)
      strays = 1;
  }
  for (int i = 0; i < N; i++)
    assert(out[i] == i);
  assert(!strays && sum == N * (N - 1.0) / 2);
}

static void schedules(int few) {
  int blocks[100], chunks[100], order[3], alone = 0, start = 5, all = 0, nested = 0;
#pragma omp target parallel num_threads(8) firstprivate(start) reduction(+ : all) map(nested)
  {
    start += omp_get_thread_num();
#pragma omp for schedule(static) nowait
    for (int i = 0; i < 96; i++)
      blocks[i] = start;
#pragma omp for schedule(static, 3)
    for (int i = 99; i >= 0; i--)
      chunks[i] = omp_get_thread_num();
#pragma omp sections
    {
      order[0] = chunks[0];
#pragma omp section
      order[1] = blocks[95];
    }
#pragma omp parallel
    if (omp_get_num_threads() != 1 || omp_get_level() != 2)
      nested = 1;
    all += start + order[1];
  }
  for (int i = 0; i < 96; i++)
    assert(blocks[i] == 5 + i / 12 && chunks[99 - i] == i / 3 % 8);
  assert(order[0] == 1 && all == 8 * 5 + 28 + 8 * 12 && start == 5 && !nested);
#pragma omp target map(alone) // test-launches: parallel one-gang (one team)
#pragma omp parallel if (few > 1) num_threads(few)
#pragma omp atomic
  alone += omp_get_num_threads();
  assert(alone == few * few);
}

// Each team takes rows in turn, and its threads meet within each.
static void rows(void) {
  static float a[50][70];
  float total = 0;
#pragma omp target teams distribute num_teams(TEAMS) reduction(+ : total)
  for (int j = 0; j < 50; j++) {
    float row[70];
#pragma omp parallel num_threads(64)
    {
#pragma omp for
      for (int i = 0; i < 70; i++)
        row[i] = i + j;
#pragma omp for reduction(+ : total)
      for (int i = 0; i < 70; i++)
        total += a[j][i] = row[69 - i];
    }
  }
  assert(a[3][0] == 72 && a[49][69] == 49 && total == 50 * 69 * 35 + 70 * 49 * 25);
}

static void serialValues(void) {
  int a[N], last = 0, step = 3, running = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
  {
#pragma omp task depend(out : a)
    for (int i = 0; i < N; i++)
      a[i] = 1;
#pragma omp target teams distribute parallel for nowait depend(inout : a) lastprivate(last)
    for (int i = 0; i < N; i++)
      a[i] += last = i;
  }
  assert(last == N - 1 && a[7] == 8);
#pragma omp target parallel for linear(step : 2) reduction(inscan, + : running)
  for (int i = 0; i < N; i++) {
    running += step;
#pragma omp scan inclusive(running)
    a[i] = running;
    step += 2;
  }
  assert(step == 3 + 2 * N && a[2] == 15 && running == N * (N + 2));
#pragma omp target map(last)
#pragma omp metadirective when(device = {kind(gpu)} : teams distribute parallel for reduction(+ : last)) default(simd)
  for (int i = 0; i < N; i++)
    last += omp_get_num_teams() > 1;
  assert(last == 2 * N - 1);
}

// Each team has its own copy, which its few threads share.
static void copies(void) {
  int w[5] = {1, 2, 3, 4, 5}, out[3][5];
#pragma omp target teams num_teams(3) firstprivate(w)
#pragma omp parallel num_threads(5)
  {
    const int me = omp_get_thread_num();
    w[me] += omp_get_team_num();
#pragma omp barrier
    out[omp_get_team_num()][me] = w[4 - me];
  }
  assert(out[0][0] == 5 && out[2][4] == 3 && w[0] == 1);
}

int main(void) {
  copies();
  tree(64);
  tree(100);
  tree(MOST);
  sharedScalars();
  scratchOfEachThread();
  schedules(1);
  schedules(5);
  rows();
  serialValues();
}
