// An exception on the host ends the data regions that it leaves.
#include <stdexcept>

int main() {
  int value = 1;
  try {
#pragma acc data copy(value)
    {
#pragma acc serial present(value) // test-launches: serial (the test needs no loop)
      value = 2;
      throw std::runtime_error("leave");
    }
  } catch (const std::exception &) {
  }
  return value != 2;
}
