! After the host has checked the shape of `a`, array statements in device code call
! neither Fortran's runtime nor the heap, even at -O0.
! RUN: gangway-fortran -fopenacc -O0 -emit-llvm %s -o - | FileCheck %s --implicit-check-not=@_FortranA --implicit-check-not=@malloc
! CHECK: call {{.*}} @_FortranAReportFatalUserError
! CHECK: call {{.*}} @__gangway_marker
! CHECK: declare {{.*}} @_FortranAReportFatalUserError
subroutine statements(a, b, c, total)
  real, allocatable :: a(:, :)
  real :: b(:, :), c(3), total, d(3)
  !$acc kernels
  a = a + 2*b
  a(:, 1) = a(:, 2)
  where (a > 0) b = a
  where (a < 0) a = -a
  forall (i=1:3) c(i) = c(i) + 1
  total = sum(b**2) + maxval(a) + count(b > 1)
  !$acc end kernels
  !$acc parallel loop private(d)
  do i = 1, size(b, 2)
    d = [1.0, 2.0, real(i)]
    d = d(3:1:-1)
    b(1:3, i) = d*dot_product(c, d)
  end do
end subroutine
