// Atomic updates of large arrays, whose neighbouring iterations meet in runs of every length.
#include <stdio.h>
#include <stdlib.h>

enum { NODES = 40000, EDGES = 3001 };
static int bits[NODES], wantedBits[NODES];

static void assemble(int edges, const int *node, double *sum) {
#pragma acc parallel loop copyin(node[0 : edges]) copy(sum[0 : NODES], bits)
  for (int e = 0; e < edges; e++) {
#pragma acc atomic update
    sum[node[e]] += e;
    // Some warps take this whole, and some in part.
    if (e % 100 < 70) {
#pragma acc atomic update
      bits[node[e]] |= 1 << e % 31;
    }
  }
}

int main(void) {
  int *node = malloc(EDGES * sizeof *node), wrong = 0;
  double *sum = calloc(NODES, sizeof *sum), *wanted = calloc(NODES, sizeof *sum);
  // Runs of 1 to 70, some of which come back to an earlier node.
  for (int e = 0, run = 0; e < EDGES; run++)
    for (int k = 0; k <= run * run % 70 && e < EDGES; k++)
      node[e++] = run % 3 ? run * 4001 % NODES : 7;
  for (int edges = EDGES; edges > 0; edges /= 6) {
    assemble(edges, node, sum);
    for (int e = 0; e < edges; e++) {
      wanted[node[e]] += e;
      wantedBits[node[e]] |= e % 100 < 70 ? 1 << e % 31 : 0;
    }
  }
  for (int i = 0; i < NODES; i++)
    wrong += sum[i] != wanted[i] || bits[i] != wantedBits[i];
  printf("%d wrong\n", wrong);
  return wrong != 0;
}
