// A count that one construct finds, in the clauses of the next.
enum { n = 100 };
static int x[n], y[n];

int main(void) {
  for (int i = 0; i < n; i++)
    x[i] = i;
  long count = 0;
#pragma acc parallel loop reduction(+ : count) copyin(x)
  for (int i = 0; i < n; i++)
    count += x[i] > 10;
#pragma acc parallel loop copy(y[0 : count])
  for (int i = 0; i < 89; i++)
    y[i] = 1;

  long gangs = 0;
#pragma acc parallel loop reduction(+ : gangs) copyin(x)
  for (int i = 0; i < n; i++)
    gangs += x[i] > 96;
  int ran = 0;
#pragma acc parallel num_gangs(gangs) reduction(+ : ran)
  ran++;

  int sum = 0;
  for (int i = 0; i < n; i++)
    sum += y[i];
  return count != 89 || sum != 89 || gangs != 3 || ran < 1 || ran > 3;
}
