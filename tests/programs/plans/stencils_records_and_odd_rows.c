// Stencils that share loads, grids that go in bands, records moved whole and rows that fit no power
// of two give the serial answer, and write nothing else. Each nest runs in both directions.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
enum { ALL = 600000 };
#define FOR(i, from, to) for (int i = (from); i < (to); i++)

static int bad;

#define CHECK(type, shift, ...)                                                                    \
  do {                                                                                             \
    type *all = malloc(3 * sizeof(type) * ALL), *in = all + (shift), *out = in + ALL;              \
    type *got = all + 2 * ALL;                                                                     \
    int size = ALL - 8;                                                                            \
    FOR(i, 0, size) in[i] = i * 7 % 23, out[i] = i % 3;                                            \
    _Pragma("acc data copyin(all[0:2 * ALL])") {                                                   \
      FOR(pass, 0, 2) { _Pragma("acc kernels present(in[0:size], out[0:size])") { __VA_ARGS__ } }  \
      _Pragma("acc update self(out[0:size])")                                                      \
    }                                                                                              \
    FOR(i, 0, size) got[i] = out[i], out[i] = i % 3;                                               \
    FOR(pass, 0, 2) { __VA_ARGS__ }                                                                \
    if (memcmp(got, out, size * sizeof(type)) != 0) bad += printf("line %d is wrong\n", __LINE__); \
    free(all);                                                                                     \
  } while (0)

static void planes(int rows, int cols) {
  CHECK(float, 0, FOR(i, 2, rows - 2) FOR(j, 2, cols - 2) {
    float sum = 0;
    FOR(p, -2, 3) FOR(q, -2, 3) sum += in[(i + p) * cols + j + q] * in[(p + 2) * 5 + q + 2];
    out[i * cols + j] += sum;
  });
  CHECK(double, 1, FOR(i, 4, rows - 4) FOR(j, 4, cols - 4) {
    double most = 0;
    for (int r = 4; r > 0; r--) {
      double around = in[(i - r) * cols + j] + in[(i + r) * cols + j] - in[i * cols + j + r];
      if (around > most) most = around + r;
    }
    out[i * cols + j] += most;
  });
}

static void volumes(int deep, int rows, int cols) {
  int plane = rows * cols;
  CHECK(double, 0, FOR(k, 2, deep - 2) FOR(j, 1, rows - 1) FOR(i, 1, cols - 1) {
    int at = k * plane + j * cols + i;
    out[at] += in[at - 2 * plane] + 2 * in[at - plane] + 3 * in[at + plane] - in[at + 2 * plane] +
               in[at - cols] - in[at + 1];
  });
  CHECK(int, 3, FOR(k, 1, deep - 1) FOR(j, 1, rows - 1) FOR(i, 1, cols - 1) {
    FOR(p, -1, 2) FOR(q, -1, 2) FOR(r, -1, 2)
      out[(k * rows + j) * cols + i] += (p + 2 * q + 4 * r) * in[((k + p) * rows + j + q) * cols + i + r];
  });
  CHECK(float, 0, FOR(k, 0, deep) FOR(j, 0, rows) FOR(i, 0, cols)
    out[(i * deep + k) * rows + j] += in[(k * rows + j) * cols + i];);
}

static void records(int count, int shift) {
  CHECK(float, shift, FOR(i, 0, count) {
    out[3 * i] += in[3 * i + 1] - in[3 * i + 2];
    out[3 * i + 1] += in[3 * i + 2];
    out[3 * i + 2] += in[3 * i] * in[3 * i + 1];
  });
  CHECK(double, shift, FOR(i, 0, count) {
    out[4 * i + 1] += in[4 * i] + in[4 * i + 1];
    if (in[4 * i + 2] > 9) out[4 * i + 2] += in[4 * i + 3];
  });
  CHECK(int, shift, FOR(i, 1, count) out[i] += in[2 * i - 1] * in[2 * i] + in[2 * i + 3];);
}

static void rowsReadTwice(int rows, int cols) {
  CHECK(double, 0, FOR(i, 0, rows) {
    double sum = 0;
    FOR(j, 0, cols) sum += in[i * cols + j];
    FOR(j, 0, cols) out[i * cols + j] += in[i * cols + j] - sum;
  });
}

int main(void) {
  planes(733, 723), planes(15001, 37), planes(11, 9);
  volumes(23, 151, 167), volumes(47, 331, 35), volumes(5, 4, 3);
  records(140003, 0), records(140002, 1);
  rowsReadTwice(71, 1003), rowsReadTwice(503, 33);
  return bad != 0;
}
