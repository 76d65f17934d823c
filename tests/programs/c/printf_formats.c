// printf in a kernel prints and returns what the host's does, to either standard stream.
#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define TEN 0, 1, 2, 3, 4, 5, 6, 7, 8, 9
#define ALL(F)                                                                                     \
  F("%*d|%-8.3s|%zu|%lld|%hhd|%c|%%|%.*f|%s|%lu|%x\n", 5, 42, "abcdef", (size_t)7, -5LL, 300, 'x', \
    2, 3.14159, name, -1UL, 255u)                                                                  \
  F("%+05d|% d|%#o|%#X|%.0d|%8.3d|%-*d|%hu|%p|%p|%ls\n", 12, 3, 8, 171, 0, -7, -4, 1, 70000,       \
    (void *)0, (void *)4096, L"wide")                                                              \
  F("%2$s %1$d %3$*1$d|\n", 4, "first", 9)                                                         \
  F("%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d\n", TEN,     \
    TEN, TEN, TEN)                                                                                 \
  for (int i = 0; i < REALS; i++) {                                                                \
    double x = reals[i];                                                                           \
    F("%f|%.0f|%#.0f|%012.2F|%e|%+.3E|%.0e|%g|%.10g|%#G|%-9.0g|%a|%.1a|%.0A|%022.14a|%.30f\n", x,  \
      x, x, x, x, x, x, x, x, x, x, x, x, x, x, x)                                                 \
  }
#define ON_HOST(...) length += sprintf(want + length, __VA_ARGS__);
#define ON_DEVICE(...) printed += printf(__VA_ARGS__);

enum { REALS = 18, LINES = 2000, WIDTH = 600 };

/// What has been written to `file`, which stands in for a standard stream.
static char *text_of(FILE *file) {
  static char text[LINES * (WIDTH + 1) + 1];
  fflush(NULL);
  rewind(file);
  text[fread(text, 1, sizeof text - 1, file)] = 0;
  rewind(file);
  return text;
}

int main(void) {
  static char want[20000];
  char name[8] = "hi";
  double reals[REALS] = {0,    -0.0,  0.5,    1.5,   2.5,      0.125,   9.9999999, -12345.678, 1e-5,
                         1e-4, 1e300, 5e-324, 100000, 999999.4, 1. / 3, 0.0004,   INFINITY,   NAN};
  int length = 0, printed = 0;
  ALL(ON_HOST)
  FILE *output = tmpfile(), *errors = tmpfile();
  dup2(fileno(output), STDOUT_FILENO);
#pragma acc serial copyin(name, reals) copy(printed) // test-launches: serial (the test needs no loop)
  { ALL(ON_DEVICE) }
  if (strcmp(text_of(output), want) != 0 || printed != length) {
    fprintf(stderr, "%s\n%s", want, text_of(output));
    return 1;
  }

  // No line is lost, and none is cut by another, however long they are.
  int saved = dup(STDERR_FILENO);
  dup2(fileno(errors), STDERR_FILENO);
#pragma acc parallel loop
  for (int i = 0; i < LINES; i++) {
    printf("%0*d\n", WIDTH, i);
    if (i == 3)
      fprintf(stderr, "cell %d is odd\n", i);
  }
  dup2(saved, STDERR_FILENO);
  assert(strstr(text_of(errors), "cell 3 is odd\n"));
  char *text = text_of(output), seen[LINES] = {0};
  assert(strlen(text) == LINES * (WIDTH + 1));
  for (int i = 0, number; i < LINES; i++, text += WIDTH + 1) {
    assert(text[WIDTH] == '\n' && sscanf(text + WIDTH - 4, "%4d", &number) == 1);
    assert(!seen[number]++);
  }
}
