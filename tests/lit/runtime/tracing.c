// RUN: gwcc -acc=emu,multicore,host %s -o %t
// RUN: %t 2>&1 | FileCheck %s --check-prefix=QUIET --implicit-check-not={{.}}
// RUN: env PGI_ACC_NOTIFY=3 %t 2>&1 >/dev/null | FileCheck %s --check-prefix=NOTIFY
// RUN: env NV_ACC_NOTIFY=1 ACC_DEVICE_TYPE=MultiCore ACC_NUM_CORES=3 %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=CORES
// RUN: env NVCOMPILER_ACC_TIME=1 %t 2>&1 | FileCheck %s --check-prefix=TIME
// RUN: env GANGWAY_ACC_DEBUG=1 %t 2>&1 | FileCheck %s --check-prefix=DEBUG
// RUN: env GANGWAY_ACC_TRACE=%t.json %t
// RUN: python3 -m json.tool %t.json | FileCheck %s --check-prefix=TRACE
// RUN: not env ACC_DEVICE_TYPE=fpga %t 2>&1 | FileCheck %s --check-prefix=BAD
#include <stdio.h>

// QUIET: item 999 of 1000 is 3.0
// NOTIFY: upload CUDA data {{.*}} function=main line=[[@LINE+27]] {{.*}} variable=a{{.*}} bytes=8000
// NOTIFY-COUNT-3: launch CUDA kernel {{.*}}tracing.c function=main line=[[@LINE+28]] device=0
// NOTIFY-NEXT: download CUDA data
// CORES: launch multicore kernel {{.*}} num_gangs=3
// TIME: Accelerator Kernel Timing data
// TIME: main NVIDIA devicenum=0
// TIME: [[@LINE+21]]: data region reached 2 times
// TIME-NEXT: data copyin transfers: 1
// TIME: [[@LINE+21]]: compute region reached 3 times
// TIME-NEXT: kernel launched 3 times
// TIME-NEXT: grid: [{{[0-9]+}}] block: [{{[0-9]+}}]
// TIME-NEXT: device time(us): total=
// DEBUG: using device 0: Gangway emulator
// DEBUG: create CUDA data {{.*}} bytes=8000 devaddr=0x
// DEBUG: looking up kernel main_[[@LINE+15]]_gpu
// DEBUG: delete CUDA data
// TRACE: "name": "main_[[@LINE+13]]_gpu",
// TRACE-NEXT: "cat": "launch CUDA kernel",
// BAD: error: ACC_DEVICE_TYPE is set to 'fpga'; set it to one of nvidia,

static double a[1000];

static void show(int i) {
  if (i == 999 && a[i] == 3)
    printf("%s %d of %zu is %.1f\n", "item", i, sizeof a / sizeof *a, a[i]);
}
int main(void) {
#pragma acc data copy(a)
  for (int pass = 0; pass < 3; pass++)
#pragma acc parallel loop
    for (int i = 0; i < 1000; i++) {
      a[i] += 1;
      show(i);
    }
  return 0;
}
