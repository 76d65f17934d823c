// Device code calls the bound function, whether either of the two is a function or a lambda.
static int negative(int x) { return -x; }
auto tenfold = [](int x) { return 10 * x; };

#pragma acc routine seq bind(tenfold)
int plain(int x) { return x; }
#pragma acc routine seq bind("negative")
auto closure = [](int x) { return x; };

int main() {
  int a = 0, b = 0;
#pragma acc serial copyout(a, b) // test-launches: serial (the test needs no loop)
  a = plain(2), b = closure(3);
  return a != 20 || b != -3 || plain(2) != 2 || closure(3) != 3;
}

// test-differs: 12
