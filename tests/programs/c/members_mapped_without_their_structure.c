// Clauses name arrays that lie within a structure. The other members are copied as they are needed.
#define N 100

typedef struct {
  double x[N];
  int n;
  double y[N];
  struct {
    double scale, z[N];
  } inner;
} Field;

static Field global;

static void fill(Field *field) {
  field->n = N, field->inner.scale = 2;
  for (int i = 0; i < N; i++)
    field->x[i] = i, field->y[i] = 1, field->inner.z[i] = 3;
}

static int differs(const Field *field, double scale, double shift) {
  for (int i = 0; i < N; i++)
    if (field->x[i] != scale * i + shift)
      return 1;
  return 0;
}

static void through_pointer(Field *p) {
#pragma acc parallel loop copy(p->x[0 : N])
  for (int i = 0; i < p->n; i++)
    p->x[i] *= p->inner.scale;
#pragma acc kernels copy(p->x[0 : N]) copyin(p->y[0 : N], p->inner.z)
  for (int i = 0; i < N; i++)
    p->x[i] += p->y[i] + p->inner.z[i];
}

int main(void) {
  Field s;
  fill(&s);
#pragma acc data copy(s.x) copyin(s.y)
  for (int pass = 2; pass <= 3; pass++) {
    s.inner.scale = pass;
#pragma acc parallel loop
    for (int i = 0; i < s.n; i++)
      s.x[i] = s.x[i] * s.inner.scale + s.y[i] + s.inner.z[i];
  }
  if (differs(&s, 6, 16))
    return 1;

  fill(&s);
  through_pointer(&s);
  if (differs(&s, 2, 4))
    return 2;

  // The members are found in a copy of the whole, too.
  fill(&s);
#pragma acc data copy(s)
  through_pointer(&s);
  if (differs(&s, 2, 4))
    return 3;

  // The subscripts come from data, so the whole member is copied.
  fill(&s);
#pragma acc parallel loop copy(s.y)
  for (int i = 0; i < N; i++)
    s.x[(int)s.y[i] * i] += s.inner.z[(int)s.y[i]];
  if (differs(&s, 1, 3))
    return 5;

  fill(&global);
#pragma acc parallel loop copyin(global.y[10 : 20])
  for (int i = 0; i < global.n; i++)
    global.x[i] += global.y[10 + i % 20] + global.inner.z[5];
  return differs(&global, 1, 4) ? 4 : 0;
}
