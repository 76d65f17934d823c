// Each gang has one scratch array, so its threads may not share out the inner gang loop.
#define N 9

static int differs(int results[N][N]) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      if (results[i][j] != 10 * i + j + j % 3)
        return 1;
  return 0;
}

int main(int count, char **arguments) {
  int first[N][N], second[N][N], scratch[3], length = count + 2;
#pragma acc parallel num_gangs(2, 2) private(scratch)
#pragma acc loop gang(dim : 2)
  for (int i = 0; i < N; i++)
#pragma acc loop gang(dim : 1)
    for (int j = 0; j < N; j++) {
      for (int k = 0; k < length; k++)
        scratch[k] = 10 * i + j + k;
      first[i][j] = scratch[j % 3];
    }

#pragma acc parallel num_gangs(2, 2)
#pragma acc loop gang(dim : 2)
  for (int i = 0; i < N; i++) {
    int own[3];
#pragma acc loop gang(dim : 1)
    for (int j = 0; j < N; j++) {
      for (int k = 0; k < length; k++)
        own[k] = 10 * i + j + k;
      second[i][j] = own[j % 3];
    }
  }
  return differs(first) || differs(second);
}
