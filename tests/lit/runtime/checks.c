// RUN: gwcc -acc=emu -gpu=check %s -o %t
// RUN: %t fine 2>&1 | count 0
// RUN: not %t race 2>&1 | FileCheck %s --check-prefix=RACE
// RUN: not env GANGWAY_ACC_EMU_ORDER=reverse %t race 2>&1 | FileCheck %s --check-prefix=RACE
// RUN: %t unwritten 2>&1 | FileCheck %s --check-prefix=UNWRITTEN
// RUN: not %t assert 2>&1 | FileCheck %s --check-prefix=ASSERT
// RUN: not gwcc -acc=multicore -gpu=check %s -o %t 2>&1 | FileCheck %s --check-prefix=CPU
// CPU: error: -gpu=check works only on the emulator
#include <assert.h>

int main(int count, char **words) {
  const char mode = words[count - 1][0];
  const int step = mode == 'r';
  int level[300] = {0}, work[300], found[1] = {0};
  long sum = 0;
#pragma acc parallel loop copy(level, found) create(work) reduction(+ : sum)
  for (int i = 0; i < 299; i++) {
    // RACE: checks.c:[[@LINE+2]]: error: kernel {{.*}} has a race on 'level'
    // RACE-NEXT: checks.c:[[@LINE+1]]: note: thread
    level[i] = level[i + step] + 1;
    if (mode != 'u')
      work[i] = i;
    // UNWRITTEN: checks.c:[[@LINE+1]]: warning: kernel {{.*}} reads a value of 'work' that was never
    sum += work[i];
    found[0] = 1;
    // ASSERT: checks.c:[[@LINE+2]]: error: kernel {{.*}} failed the assertion 'mode != 'a' || i != 5'
    // ASSERT-NEXT: note: in thread (5,0,0)
    assert(mode != 'a' || i != 5);
  }
  return mode == 'f' && sum != 299 * 298 / 2;
}
