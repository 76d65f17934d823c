// The device's copy of a local ends with it, also by an exception, and if it is a parameter.
struct Block {
  int values[100];
};

static int sum(const int *values) {
  int total = 0;
#pragma acc parallel loop reduction(+:total) present(values[0:100])
  for (int i = 0; i < 100; i++) total += values[i];
  return total;
}

[[gnu::noinline]] static void thrown(int value) {
  int own[100];
  for (int &each : own) each = value;
#pragma acc enter data copyin(own)
  throw sum(own);
}

[[gnu::noinline]] static int passed(Block block) {
#pragma acc enter data copyin(block)
  return sum(block.values);
}

int main(int count, char **) {
  int wrong = 0;
  static Block block;
  for (int value = count; value < 4; value++)
    try {
      thrown(value);
    } catch (int total) {
      wrong += total != 100 * value;
    }
  for (int value = count; value < 4; value++) {
    for (int &each : block.values) each = value;
    wrong += passed(block) != 100 * value;
  }
  return wrong;
}
