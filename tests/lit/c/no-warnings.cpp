// The code that stands in for a directive must never draw a warning.
// RUN: gwcc -x c -std=c99 -acc=host -Wall -Wextra -pedantic -Werror -fsyntax-only %s
// RUN: gwc++ -acc=host -Wall -Wextra -Wold-style-cast -pedantic -Werror -fsyntax-only %s
#define LOOP _Pragma("acc parallel loop copy(a[0:n])")
static int table[4];
#pragma acc declare create(table)

int f(int n, double *a) {
  int unset;
  if (n)
#pragma acc parallel loop copy(a[0:n]) private(unset)
    for (int i = 0; i < n; i++) a[i] = unset = table[i & 3];
  if (n)
    LOOP
    for (int i = 0; i < n; i++) a[i] = 0;
  else
    return 1;
#pragma acc parallel loop copy(a[0:n])
  for (int i = 0; i < n; i++) a[i] = 0;
  n++;
#pragma acc data copy(a[0:n])
  { return n; }
}
