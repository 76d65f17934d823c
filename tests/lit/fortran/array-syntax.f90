! Each of these statements becomes parallel loops, and none calls Fortran's library.
! RUN: gwfortran -acc=emu -Minfo -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=serial \
! RUN:   --implicit-check-not=dependence --implicit-check-not="on host"
! RUN: gangway-fortran -fopenacc -O0 -emit-llvm %s -o - | FileCheck %s --check-prefix=IR
! CHECK: statements:
! CHECK: Generating implicit reduction(max:
! CHECK: Generating implicit copyin(x%v
! CHECK: main:
! IR-NOT: call {{.*}} @_FortranA{{Sum|M..[lv]|Matmul|Spread|Cshift|Findloc|Norm2|Push|Assign}}
subroutine statements(a, b, v, order, n, s, places, z, x)
  type :: pair
    sequence
    real, allocatable :: u(:), v(:)
  end type
  real :: a(:, :), b(:, :), v(:), s
  integer :: order(:), places(2)
  complex :: z(:)
  type(pair) :: x
  !$acc kernels
  a = a(n:1:-1, :)/maxval(abs(a))
  places = minloc(a, b > 0)
  order = maxloc(a, 2) + findloc(order, 3, 1)
  s = abs(sum(z)) + norm2(a) + product(v, v > 0) + count(a > b)
  a = matmul(a, transpose(b)) + spread(sum(a, n), 1, n) + cshift(b, 1, 2)
  v(order) = matmul(a, v)
  where (a > 0)
    a = transpose(a)
  elsewhere
    b = a(:, n:1:-1)
  end where
  forall (i=1:n, j=1:n, a(i, j) > 0) a(i, j) = a(j, i)
  forall (i=1:n) a(i, :) = a(n + 1 - i, :)
  !$acc end kernels
  !$acc kernels
  x%u(:) = x%u + x%v
  !$acc end kernels
end subroutine

real :: a(9)
!$acc kernels
a = 1
!$acc end kernels
end
