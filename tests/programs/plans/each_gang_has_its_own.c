// With num_gangs, each gang has its own variables and runs the statements around gang loops, and
// gang(static:) says which iterations it gets.
#include <stdio.h>
enum { G = 6, N = 100 };
static int out[N], wrong;

#define EXPECT(count, value)                                                                       \
  for (int i = 0; i < (count); i++)                                                                \
    if (out[i] != (value) && !wrong++) printf("line %d: out[%d] is %d\n", __LINE__, i, out[i]);

static void firstprivate_scalar(void) {
  int seen = 100;
#pragma acc parallel loop gang(static:1) num_gangs(G) firstprivate(seen) copyout(out)
  for (int i = 0; i < N; i++) out[i] = seen++;
  EXPECT(N, 100 + i / G)
}

static void scalar_between_loops(int gangs, int chunk) {
  int mine;
#pragma acc parallel num_gangs(gangs) private(mine) copyout(out)
  {
#pragma acc loop gang(static:1)
    for (int g = 0; g < 2 * gangs; g++) mine = g;
#pragma acc loop gang(static:chunk) vector
    for (int i = 0; i < N; i++) out[i] = mine;
  }
  EXPECT(N, gangs + i / chunk % gangs)
}

static void arrays(void) {
  int keep[4], first[1];
#pragma acc parallel num_gangs(G) private(keep) copyout(out)
  {
#pragma acc loop gang(static:1)
    for (int g = 0; g < G; g++)
      for (int k = 0; k < 4; k++) keep[k] = 10 * g + k;
#pragma acc loop gang(static:2) collapse(2)
    for (int row = 0; row < 10; row++)
      for (int column = 0; column < 10; column++) out[10 * row + column] = keep[column % 4];
  }
  EXPECT(N, 10 * (i / 2 % G) + i % 10 % 4)
#pragma acc parallel num_gangs(G) private(first) copyout(out)
#pragma acc loop gang(static:1)
  for (int i = 0; i < N; i++) {
    if (i < G) first[i / N] = i;
    out[i] = first[0];
  }
  EXPECT(N, i % G)
}

static void same_loops_under_a_star(void) {
#pragma acc parallel num_gangs(G) copyout(out)
  {
    int own = 0;
#pragma acc loop gang(static:*)
    for (int i = 0; i < N; i++) own += 1;
#pragma acc loop gang(static:*)
    for (int i = 0; i < N; i++) out[i] = own--;
  }
  // Each gang counts down from the number of its own iterations, and so ends with 1.
  int ones = 0;
  for (int i = 0; i < N; i++) ones += out[i] == 1, wrong += out[i] < 1;
  wrong += ones < 2 || ones > G;
}

static void statements_around_a_loop(void) {
  long total = 0, visits = 0;
#pragma acc parallel num_gangs(G) reduction(+:total) copy(visits)
  {
    long part = 5;
#pragma acc loop gang vector
    for (int i = 0; i < N; i++) part += i;
    total += part;
#pragma acc atomic
    visits += part;
  }
  wrong += total != N * (N - 1) / 2 + 5 * G || visits != total;
}

static void collapsed_counter(void) {
  int seen = 0;
#pragma acc parallel loop gang(static:5) collapse(2) num_gangs(4) firstprivate(seen) copyout(out)
  for (int row = 0; row < 10; row++)
    for (int column = 0; column < 10; column++) out[10 * row + column] = seen++;
  EXPECT(N, i / 20 * 5 + i % 5)
}

static void one_gang_stores(void) {
  int sums[2] = {0}, counts[3] = {0}, gangs = 0;
#pragma acc parallel num_gangs(G) copy(sums)
  {
    int me = -1, sum = 0;
#pragma acc loop gang(static:1)
    for (int g = 0; g < G; g++) me = g, sum += 10 * g;
    if (me == 0) sums[0] += 7;
    if (sum == 30) sums[1] = sum;
  }
#pragma acc parallel num_gangs(G) reduction(+:gangs) copy(counts)
  {
    gangs += 1;
#pragma acc loop gang vector reduction(+:counts)
    for (int i = 0; i < 99; i++) counts[i % 3] += 1;
  }
  wrong += sums[0] != 7 || sums[1] != 30 || gangs != G || counts[2] != 33;
}

// In serial order, `mine` has the same values as the loop's own variable.
#pragma acc routine gang
static void number_gangs(int *out) {
  int mine = 0;
#pragma acc loop gang(static:1)
  for (int g = 0; g < G; g++) mine = g + 1;
#pragma acc loop gang(static:1)
  for (int i = 0; i < 2 * G; i++) out[i] = mine;
}

static void routine_and_flag(void) {
  int out[2 * G], base = 100, same = 1, any = 0;
#pragma acc parallel num_gangs(G) copyout(out)
  number_gangs(out);
  for (int i = 0; i < 2 * G; i++) wrong += out[i] != i % G + 1;
#pragma acc parallel loop gang(static:1) num_gangs(G) firstprivate(base) copy(out, same, any)
  for (int g = 0; g < G; g++) {
    if (base != 100) same = 0;
    out[g] = base += g;
    if (base == 102) any = 1;
  }
  wrong += out[G - 1] != 99 + G || !same || !any;
}

int main(void) {
  routine_and_flag();
  collapsed_counter();
  one_gang_stores();
  firstprivate_scalar();
  scalar_between_loops(5, 3);
  arrays();
  same_loops_under_a_star();
  statements_around_a_loop();
  return wrong;
}
