// More kernels than one part of the GPU code holds, all reaching the same global.
int factor = 1;
__attribute__((noinline)) int scaled(int i) { return i * factor; }

#define REGION(k)                                                                                  \
  factor = k;                                                                                      \
  _Pragma("acc parallel loop copy(a)") for (int i = 0; i < 40; i++) a[i] += scaled(i);

int main(void) {
  int a[40] = {0};
  for (int pass = 0; pass < 2; pass++) {
    REGION(1)
    REGION(2)
    REGION(3)
    REGION(4)
    REGION(5)
    REGION(6)
    REGION(7)
    REGION(8)
    REGION(9)
    REGION(10)
  }
  return a[39] != 39 * 110;
}
