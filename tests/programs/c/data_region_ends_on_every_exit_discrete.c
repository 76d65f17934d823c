// A data region copies out however it is left: by return, break, continue or goto.
static int value;

static void add(int amount) {
#pragma acc serial present(value) // test-launches: serial (the test needs no loop)
  value += amount;
}

static void by_return(int early) {
#pragma acc data copy(value)
  {
    add(1);
    if (early) return;
    add(1000);
  }
}

static void by_declare(int *cells) {
#pragma acc declare copy(cells[0:2])
#pragma acc serial present(cells[0:2])
  cells[1] = cells[0] + 1;
}

int main(void) {
  by_return(1);
  if (value != 1) return 1;
  for (int round = 0; round < 5; round++) {
    value *= 2;
#pragma acc data copy(value)
    {
      add(1);
      if (round == 0) continue;
      if (round == 1) break;
    }
  }
  if (value != 7) return 2;
#pragma acc data copy(value)
  {
    add(10);
    goto out;
  }
out:;
  int cells[2] = {value, 0};
  by_declare(cells);
  return cells[1] != 18;
}
