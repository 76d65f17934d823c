! A statement between the loops of `kernels` is a kernel of one thread, known by its own line.
! RUN: gwfortran -acc=emu -Minfo=accel %s -o %t 2>&1 | FileCheck %s --implicit-check-not=serial
! RUN: env GANGWAY_ACC_NOTIFY=1 %t 2>&1 | FileCheck %s --check-prefix=LAUNCH
program between
  real :: a(5000), b(5000)
  !$acc kernels
  a = 1
  t = 2
  ! CHECK: [[#@LINE+2]], Accelerator serial kernel generated
  ! LAUNCH: line=[[#@LINE+1]] {{.*}}grid=1 block=1{{( |$)}}
  a(7) = a(8) + t
  b = a(5000:1:-1)
  ! CHECK: [[#@LINE+2]], Accelerator serial kernel generated
  ! LAUNCH: line=[[#@LINE+1]] {{.*}}grid=1 block=1{{( |$)}}
  s = b(4994)
  b = b * s
  !$acc end kernels
  if (b(1) /= 3) stop 1
end
