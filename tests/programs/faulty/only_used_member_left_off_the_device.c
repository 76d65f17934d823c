// Wrong: the device has one member of the structure, and the loop uses only the one before it.
// names: part field member present
int main(void) {
  struct {
    int x[100], y[100];
  } field = {{0}, {1}};
#pragma acc enter data copyin(field.y)
#pragma acc parallel loop
  for (int i = 0; i < 100; i++)
    field.x[i] = i;
  return field.x[1];
}
