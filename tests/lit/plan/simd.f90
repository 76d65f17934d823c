! A loop over assumed-shape arrays loads whole vectors where they are contiguous.
! RUN: gwfortran -acc=multicore -O2 -tp=x86-64-v3 -Minfo=vect -S -emit-llvm %s -o %t.ll 2>&1 \
! RUN:   | FileCheck %s --check-prefix=REPORT --implicit-check-not='not vectorized'
! RUN: FileCheck %s < %t.ll

! CHECK-LABEL: define {{.*}} @add_{{[0-9]+}}_cpu(
! CHECK: load <4 x double>
! CHECK: store <4 x double>
subroutine add(a, b)
  real(8) :: a(:)
  real(8), intent(in) :: b(:)
  !$acc parallel loop present(a, b)
  ! REPORT: Generated vector simd code for the loop, 4 wide
  do i = 1, size(a)
    a(i) = a(i) + b(i)
  end do
end
