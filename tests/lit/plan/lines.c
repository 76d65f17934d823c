// Which sequential loops fetch ahead, and which go through shared memory.
// RUN: gwcc -acc=emu -w -c %s -o %t.o -Minfo=accel 2>&1 | FileCheck %s --implicit-check-not=ahead --implicit-check-not="shared memory"
// RUN: gwcc -acc=emu -w -c %s -o %t.o --print-after=schedule 2>&1 | FileCheck %s --check-prefix=PLAN
//
// The programs that test these kernels do launch them.
// RUN: gwcc -acc=emu %root/tests/programs/plans/line_sweeps.c -o %t
// RUN: env GANGWAY_ACC_NOTIFY=1 %t 2>&1 | FileCheck %s --check-prefix=RAN --implicit-check-not=lagged_53_gpu_lines
// RAN: kernel=along_{{[0-9]+}}_gpu_lines
// RAN: kernel=across_{{[0-9]+}}_gpu_lines
// RAN: kernel=guarded_{{[0-9]+}}_gpu_lines
// RAN: kernel=lagged_53_gpu emulated
// RAN: kernel=uneven_{{[0-9]+}}_gpu_lines
// RAN: kernel=divergent_{{[0-9]+}}_gpu_lines
// RAN: kernel=scratch_{{[0-9]+}}_gpu_lines
//
// RUN: %root/tests/fuzz/differ.py run 3000000-3000011 -O1 --targets emu --shrink 0 | FileCheck %s --check-prefix=FUZZ
// FUZZ: 12 programs agree, and 0 fail
// FUZZ-NEXT: fused kernels: {{.*}}lines kernels:

#define ARRAYS int n, double *restrict x, const double *restrict a
double exp(double);
#pragma acc routine seq
void check(double);

void along(ARRAYS) {
#pragma acc parallel loop
  for (int j = 0; j < n; j++)
    // PLAN: simt: lines, if the sizes suit it
    // PLAN-NEXT: loop at line [[#@LINE-2]]: block.x thread.x
    // PLAN-NEXT: loop at line [[#@LINE+3]]: in order
    // PLAN-NEXT: simt: grid
    // CHECK: If lines are long, loads of the loop at line [[#@LINE+1]] run {{[0-9]+}} iterations ahead, transposed in shared memory
    for (int i = 1; i < n; i++) x[j * n + i] -= a[j * n + i] * x[j * n + i - 1];
}

void across(ARRAYS) {
#pragma acc parallel loop num_gangs(n)
  for (int j = 0; j < n; j++)
    // CHECK: If threads are few, loads of the loop at line [[#@LINE+1]] run {{[0-9]+}} iterations ahead{{$}}
    for (int i = 1; i < n; i++) x[i * n + j] -= a[i * n + j] * x[(i - 1) * n + j];
}

// Many threads would be better off with more warps than shared memory has room for.
void heavy(ARRAYS) {
#pragma acc parallel loop
  for (int j = 0; j < n; j++)
    // CHECK: If threads are few, loads of the loop at line [[#@LINE+1]] run {{[0-9]+}} iterations ahead, transposed in shared memory
    for (int i = 1; i < n; i++) x[j * n + i] = exp(exp(a[j * n + i] * x[j * n + i - 1]));
}

void scratch(ARRAYS) {
  double whole[40], part[n];
#pragma acc parallel loop private(whole, part)
  for (int j = 0; j < n; j++) {
    // CHECK: If lines are long, loads of the loop at line [[#@LINE+3]] run {{[0-9]+}} iterations ahead
    // CHECK-DAG: If lines are long, private whole is in shared memory
    // CHECK-DAG: If lines are long, the start of private part is in shared memory
    for (int i = 0; i < 40; i++) whole[i] = part[i] = a[i * n + j] + (i ? whole[i - 1] : 0);
    for (int i = 39; i > 0; i--) x[i * n + j] = part[i - 1] -= whole[i] * part[i];
  }
}

// All lines read the same elements, which the cache serves.
void common(ARRAYS) {
#pragma acc parallel loop
  for (int j = 0; j < n; j++) {
    double value = 0;
    for (int i = 0; i < n; i++) value = value * j + a[i];
    x[j] = value;
  }
}

// The call might end the program before the line does.
void calls(ARRAYS) {
#pragma acc parallel loop
  for (int j = 0; j < n; j++)
    for (int i = 1; i < n; i++) check(x[j * n + i] -= a[j * n + i] * x[j * n + i - 1]);
}

void fixed_gangs(ARRAYS) {
#pragma acc parallel loop num_gangs(4)
  for (int j = 0; j < n; j++)
    for (int i = 1; i < n; i++) x[j * n + i] -= a[j * n + i] * x[j * n + i - 1];
}
