// A scalar that a construct also reaches by another name is one variable.
#include <cstdio>

static int failures = 0;
static void expect(const char *what, double found, double wanted) {
  if (found != wanted) {
    std::printf("%s: %g, and not %g\n", what, found, wanted);
    failures++;
  }
}

double factor;
static void through_a_pointer(double *values) {
#pragma acc kernels
  for (int i = 0; i < 1; i++) { // test-launches: parallel parallel-fallback one-gang (one iteration; factor may have two names)
    values[i] *= factor;
    values[i] += factor;
  }
}

static void under_a_condition(double *values) {
  int place[3] = {-1, 0, -1};
#pragma acc kernels copy(values[0:1])
  for (int i = 0; i < 3; i++) // test-launches: serial-fallback (a scalar has two names)
    if (place[i] >= 0) {
      values[place[i]] *= factor;
      values[place[i]] += factor;
    }
}

static void divide(double *row, const int *place, int n, const double &pivot) {
#pragma acc kernels copy(row[0:n])
  for (int i = 0; i < n; i++) // test-launches: serial-fallback (a scalar has two names)
    row[place[i]] /= pivot;
}

static void count(double *a, const int *k, const double &seen, double *out, int n) {
#pragma acc kernels present(a) copyin(k[0:n]) copyout(out[0:n])
  for (int i = 0; i < n; i++) { // test-launches: serial-fallback (a scalar has two names)
    a[k[i]] += 1;
    out[i] = seen;
  }
}

static void two_references(int &x, int &y) {
#pragma acc serial copy(x, y) // test-launches: serial-fallback (a scalar has two names)
  {
    x += 1;
    y *= 10;
  }
}

// The reduction of the second loop stays one, though `sum` is in memory around it.
static void reduced_between_aliases(double *a, int n, double &sum) {
#pragma acc kernels copy(a[0:n + 1]) // test-launches: serial-fallback (a scalar has two names)
  {
    a[n] = 5;
#pragma acc loop independent
    for (int i = 0; i < n; i++) // test-launches: parallel-fallback (a scalar has two names)
      sum += a[i];
    a[0] = a[n];
  }
}

struct Ref {
  double *p;
};

static void through_a_member(bool on_construct) {
  double x = 1, out[4];
  Ref r = {&x}, *s = &r;
#pragma acc data copy(x) copyin(s[0:1]) copy(s->p[0:1]) if (!on_construct)
#pragma acc serial copyout(out) copy(x) copyin(s[0:1]) copy(s->p[0:1]) // test-launches: serial-fallback (a scalar has two names)
  for (int i = 0; i < 4; i++) {
    s->p[0] += 1;
    out[i] = x;
  }
  expect("member", out[3] + x, 10);
}

static void through_rows(double **rows, int n, const double &pivot) {
#pragma acc kernels copy(rows[0:n][0:n])
  for (int i = 0; i < n; i++) // test-launches: serial-fallback (a scalar has two names)
    for (int j = 0; j < n; j++)
      rows[i][j] -= pivot;
}

struct Node {
  Node *next;
  int *count;
};

static void through_a_list() {
  int total = 0, seen = 0;
  Node nodes[2] = {{&nodes[1], &total}, {nullptr, &total}};
#pragma acc data copy(total, nodes, nodes[0].count[0:1], nodes[1].count[0:1], nodes[0].next[0:1])
#pragma acc serial copy(seen) // test-launches: serial-fallback (a scalar has two names)
  for (Node *node = nodes; node; node = node->next) {
    ++*node->count;
    seen += total;
  }
  expect("list", seen, 3);
}

int level;
static void raise_level() { level++; }
static int through_a_routine(const int &same) {
  int sum = 0;
#pragma acc kernels
  for (int i = 0; i < 3; i++) { // test-launches: serial-fallback (a scalar has two names)
    raise_level();
    sum += same;
  }
  return sum;
}

int main() {
  factor = 2;
  through_a_pointer(&factor);
  expect("pointer", factor, 8);
  double other = 3;
  through_a_pointer(&other);
  expect("pointer to another", other, 32);
  under_a_condition(&factor);
  expect("condition", factor, 128);

  double row[3] = {2, 4, 6};
  const int place[3] = {0, 1, 2};
  divide(row, place, 3, row[1]);
  expect("pivot", row[0] + row[1] + row[2], 7.5);

  double a[8] = {}, out[4];
  const int k[4] = {5, 5, 5, 5};
#pragma acc data copy(a)
  count(a, k, a[5], out, 4);
  expect("later element", out[3], 4);

  int x = 1;
  two_references(x, x);
  expect("two references", x, 20);

  static double ones[5001];
  for (double &one : ones)
    one = 1;
  reduced_between_aliases(ones, 5000, ones[5000]);
  expect("reduction", ones[0], 5005);

  through_a_member(false);
  through_a_member(true);

  double first[2] = {5, 3}, second[2] = {7, 9}, *rows[2] = {first, second};
  through_rows(rows, 2, first[1]);
  expect("rows", first[0] + second[1], 11);

  through_a_list();
  expect("routine", through_a_routine(level), 6);
  expect("global", level, 3);

  int pass = 0, values[50] = {};
  auto add = [&](int i) { values[i] += pass; };
#pragma acc kernels
  for (pass = 0; pass < 3; pass++)
    for (int i = 0; i < 50; i++) // test-launches: serial-fallback (the lambda reaches pass)
      add(i);
  expect("lambda", values[49] + pass, 6);
  return failures;
}
