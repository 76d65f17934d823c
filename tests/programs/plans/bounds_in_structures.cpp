// Bounds in objects and behind pointers give the sections of arrays that are in no clause, and are
// not loaded for a loop that is never reached.
#include <vector>

struct Extents {
  int nx, ny;
};

struct Field {
  int nx, ny;
  void fill(double *values) const {
#pragma acc parallel loop collapse(2)
    for (int j = 0; j < ny; j++)
      for (int i = 0; i < nx; i++) values[j * nx + i] = j - i;
  }
};

static void scale(const Extents *extents, double *values) {
#pragma acc kernels
  for (int i = 0; i < extents->nx * extents->ny; i++) values[i] *= 2;
}

static void add(int rows, const int *length, int count, double *values) {
#pragma acc parallel loop collapse(2) async copy(values[0:600]) copyin(length[0:count])
  for (int j = 0; j < rows; j++)
    for (int i = 0; i < length[0]; i++) values[j * length[0] + i] += 1;
#pragma acc wait
}

// An `int *` may lead to the bounds themselves.
static void fill(const Extents *extents, int *cells, int value) {
#pragma acc kernels copyin(extents[0:1]) copy(cells[0:2]) // test-launches: serial-fallback (a store changes a bound)
  for (int j = 0; j < extents->ny; j++) // test-launches: parallel one-gang (one row)
    for (int i = 0; i < extents->nx; i++) cells[j * extents->nx + i] = value;
}

static int named[64];
static void shorten(const int *length, const Extents &extents, int &width) {
#pragma acc kernels // test-launches: serial-fallback (a store changes a bound)
  {
    named[0] = 4;
    for (int i = 0; i < length[0]; i++) named[20 + i] = 1;
  }
#pragma acc kernels // test-launches: serial-fallback (a store changes a bound)
  {
    width = 4;
    for (int i = 0; i < extents.nx; i++) named[40 + i] = 1;
  }
}

int main() {
  Extents wide{named[0] = 10, 1};
  shorten(named, wide, wide.nx);
  if (!named[23] || named[24] || !named[43] || named[44]) return 1;

  const Extents pair{2, 1};
  Extents own{2, 1};
  int cells[2] = {};
  fill(&pair, cells, 7);
  fill(&own, &own.nx, 0);
  if (cells[1] != 7 || own.nx != 0 || own.ny != 1) return 1;

  const Field field{30, 20};
  const Extents extents{30, 20};
  std::vector<double> values(600);
  field.fill(values.data());
  scale(&extents, values.data());
  add(20, &extents.nx, 1, values.data());
  add(0, nullptr, 0, values.data());
  for (int at = 0; at < 600; at++)
    if (values[at] != 2 * (at / 30 - at % 30) + 1) return 1;
}
