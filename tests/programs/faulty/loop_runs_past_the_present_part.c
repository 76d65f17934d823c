// Wrong: the loop reads one more element than is on the device.
// names: height partly
int main(void) {
  static double height[101], slope[100];
#pragma acc enter data copyin(height[0:100])
#pragma acc parallel loop
  for (int i = 0; i < 100; i++)
    slope[i] = height[i + 1] - height[i];
  return 0;
}
