// Each case runs once as it is and once under a directive, and must leave the same data.
#include <stdio.h>
#include <string.h>
enum { N = 64 };
typedef struct {
  int v[12];
} Record;
static struct {
  int a[N][N], b[N][N], y[N];
} data, want;
static int table[16], wantedTable[16], failures;
static Record record, wantedRecord;

static void reset(void) {
  memset(&data, 0, sizeof data);
  memset(&record, 0, sizeof record);
  for (int i = 0; i < 16; i++) table[i] = i + 1;
  for (int j = 0; j < N; j++)
    for (int i = 0; i < N; i++) data.a[j][i] = (i * 7 + j * 3) % 11 + 1;
}
static void compare(int line) {
  if (memcmp(&data, &want, sizeof data) || memcmp(table, wantedTable, sizeof table) ||
      memcmp(&record, &wantedRecord, sizeof record))
    failures++, printf("line %d differs\n", line);
}
#define CASE(directive, declarations, ...)                                                         \
  for (int marked = 0; marked < 2; marked++) {                                                     \
    int(*restrict a)[N] = data.a, (*restrict b)[N] = data.b, *restrict y = data.y;                 \
    (void)a, (void)b, (void)y, reset();                                                            \
    if (marked) {                                                                                  \
      declarations;                                                                                \
      _Pragma(directive) __VA_ARGS__ compare(__LINE__);                                            \
    } else {                                                                                       \
      declarations;                                                                                \
      __VA_ARGS__ want = data, wantedRecord = record;                                              \
      memcpy(wantedTable, table, sizeof table);                                                    \
    }                                                                                              \
  }

int main(void) {
  // A triangular read needs all that the host has stored.
  CASE("acc kernels", int w[N]; for (int i = 0; i < N; i++) w[i] = i + 1,
       for (int i = 0; i < N; i++) for (int j = 0; j < i; j++) y[i] += w[j];)
  CASE("acc kernels", , for (int k = 0; k < N; k++) { // test-launches: serial (table is carried)
    table[0] = k; // test-launches: serial (code before the loop)
    for (int i = 0; i < 16; i++)
      for (int j = 0; j <= i; j++) y[k] += table[j]; // test-launches: parallel
  })
  // One private temporary is copied into another, whose last value is kept.
  CASE("acc kernels", Record other, for (int i = 0; i < N; i++) {
    for (int j = 0; j < 12; j++) record.v[j] = i + j;
    for (int j = 0; j < 12; j++) other.v[j] = record.v[11 - j] * 2;
    record = other;
    y[i] = record.v[3];
  })
  // A value that was loaded before the inner loop overwrote it.
  CASE("acc kernels", , for (int i = 0; i < N; i++) {
    int first = a[0][i], run = 0;
    for (int j = 0; j < N; j++) {
      run += a[j][i];
      a[j][i] = run + 5;
      if (run > 40) b[j][i] = 1, run = first;
    }
  })
  // A gang's scratch array serves one iteration at a time.
  CASE("acc parallel loop gang firstprivate(scratch)", int scratch[4] = {0},
       for (int i = 0; i < N; i++) for (int j = 0; j < N; j++) {
         if (j < 4) scratch[j & 3] = 0;
         b[j][i] = scratch[j & 3] += a[j][i];
       })
  return failures != 0;
}
