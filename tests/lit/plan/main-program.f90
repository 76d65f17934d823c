! The regions and the host loops of a main program are listed together.
! RUN: gwfortran -acc=emu,multicore -Minfo -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=WAVES
! CHECK: waves:
! CHECK-NEXT: [[#@LINE+3]], Waits may be deferred, and repeated launches replayed
! CHECK-NEXT: [[#@LINE+5]], Generated vector simd code for the loop
! CHECK: Generating emulator code
program waves
  real :: a(9000)
  integer :: i
  do i = 1, 9000
    a(i) = i
  end do
  !$acc kernels
  a = 2 * a
  !$acc end kernels
  print *, a(7)
end program
