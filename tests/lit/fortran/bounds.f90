! RUN: gwfortran -Mbounds %s -o %t
! RUN: %t
! RUN: not %t 1 2>&1 | FileCheck %s --check-prefix=ELEMENT
! RUN: not %t 1 2 2>&1 | FileCheck %s --check-prefix=SECTION
! RUN: not %t 1 2 3 2>&1 | FileCheck %s --check-prefix=COMPONENT
program bounds
  type row
    real :: v(0:2)
  end type
  type(row) :: r
  real, allocatable :: a(:, :)
  n = command_argument_count()
  allocate(a(-1:1, 4))
  a(5:4, 1) = 0
  a(1, 1:5:3) = 0
  ! ELEMENT: bounds.f90:[[@LINE+1]]: error: subscript 1 of 'a' in 'bounds' is -2, outside its bounds -1:1
  if (n == 1) a(-2*n, 1) = 0
  ! SECTION: bounds.f90:[[@LINE+1]]: error: subscript 2 of 'a' in 'bounds' is 5, outside its bounds 1:4
  if (n == 2) a(0, 1:6:n) = 0
  ! COMPONENT: bounds.f90:[[@LINE+1]]: error: subscript 1 of 'v' in 'bounds' is 3, outside its bounds 0:2
  r%v(n) = 0
end program
