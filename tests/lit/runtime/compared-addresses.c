// A number beyond all that was ever allocated does not keep a region from being compared.
// RUN: gwcc -acc=emu -gpu=autocompare %s -o %t && %t 2>&1 | FileCheck %s --implicit-check-not=note:
#include <openacc.h>
#include <stdint.h>

int main(void) {
  uintptr_t words[8] = {(uintptr_t)acc_malloc(64) + (20ULL << 30)};
#pragma acc parallel loop copy(words)
  for (int i = 1; i < 8; i++)
    words[i] = i;

  words[0] = (uintptr_t)acc_malloc(64) + 8;
  // CHECK: .c:[[@LINE+1]]: note: {{.*}} 'words' holds a device address that is not attached
#pragma acc parallel loop copy(words)
  for (int i = 1; i < 8; i++)
    words[i] = i;
}
