// The plans of patches with extents of their own, and of a wide stencil.
// RUN: gwcc -O2 -acc=emu -w -c %S/../../programs/plans/patches_and_wide_stencils.c -o %t.o --print-after=schedule -Minfo=accel 2>&1 | FileCheck %s
// RUN: gwcc -O2 -acc=emu %t.o -o %t && env GANGWAY_ACC_NOTIFY=1 %t 2>&1 | grep -o 'kernel=[a-z_0-9]*' | FileCheck %s --check-prefix=RUNS

// CHECK: simt: grid
// CHECK-NEXT: block.y{{$}}
// CHECK-NEXT: block.x thread.x, 4 at a time
// CHECK-NEXT: collapsed
// CHECK-NEXT: collapsed
// CHECK: simt: wide, if the sizes suit it
// CHECK-NEXT: block.z thread.z, {{.}} at a time
// CHECK-NEXT: block.y thread.y
// CHECK-NEXT: block.x thread.x, 4 at a time
// CHECK: If large, and its rows are aligned, the stencil runs with wide loads

// RUNS: stencil_{{[0-9]+}}_gpu_wide
// RUNS-NEXT: stencil_{{[0-9]+}}_gpu_wide
// RUNS-NEXT: stencil_{{[0-9]+}}_gpu{{$}}
