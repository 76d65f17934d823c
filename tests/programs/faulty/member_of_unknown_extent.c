// Wrong: the device has the member that ends where `y` starts, and no clause names `y`.
// names: field member extent clause
int main(void) {
  struct {
    int x[100], y[100];
  } field = {{0}, {1}};
#pragma acc parallel loop copy(field.x)
  for (int i = 0; i < 100; i++) {
    const int *table = field.y;
    field.x[i] = table[field.x[i]];
  }
  return 0;
}
