// Wrong: the device has one member of one structure in the array, and the loop reads another.
// names: part fields member
int main(int count, char **words) {
  struct {
    int x[100], y[100];
  } fields[3] = {{{0}, {1}}};
#pragma acc parallel loop copy(fields[count].x)
  for (int i = 0; i < 100; i++)
    fields[count].x[i] += fields[count].y[fields[count].x[i]];
  return 0;
}
