// An array reduction keeps the nest from having a grid of its own shape. Each iteration runs once.
int main(void) {
  int counts[3] = {0};
#pragma acc parallel num_gangs(2, 3) copy(counts)
#pragma acc loop gang(dim : 2) reduction(+ : counts)
  for (int i = 0; i < 5; i++)
#pragma acc loop gang(dim : 1) reduction(+ : counts)
    for (int j = 0; j < 6; j++)
      counts[j % 3]++;
  return counts[0] != 10 || counts[1] != 10 || counts[2] != 10;
}
