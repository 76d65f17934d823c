! Code that the vendor's compiler accepts and Flang alone does not.
module rows
  implicit none
contains
  !$acc routine(ramp) vector
  subroutine ramp(row, n, first)
    integer, value :: n, first
    integer :: row(n), i
    !$acc loop vector
    do i = 1, n
      row(i) = first + i
    end do
  end subroutine
end module

program vendor_extensions
  use rows
  implicit none
  integer, parameter :: n = 37, m = 9, both = 2
  integer :: a(n, m), i, j, base, step
  step = 3
  !$acc parallel loop gang default(none) copyout(a(:))
  do j = 1, m
    call ramp(a(:, j), n, step*j)
  end do
  !$acc parallel loop collapse(both)
  do j = 1, m
    base = 100*j
    do i = 1, n
      a(i, j) = a(i, j) + base
    end do
  end do
  !$acc kernels
  !$acc loop gang(3) vector(4)
  do j = 1, m
    !$acc loop gang(2) vector(32)
    do i = 1, n
      a(i, j) = 2*a(i, j)
    end do
  end do
  !$acc end kernels
  !$acc parallel loop collapse(2)
  do concurrent (j = 1:m, i = 1:n, i /= j)
    a(i, j) = -a(i, j)
  end do
  do j = 1, m
    do i = 1, n
      if (a(i, j) /= merge(2, -2, i == j)*(103*j + i)) error stop 1
    end do
  end do
  !$acc parallel loop
  columns: do j = 1, m
    !$acc loop seq
    do i = 1, n
      if (i > j) cycle columns
      a(i, j) = 0
    end do
  end do columns
  if (count(a == 0) /= m*(m + 1)/2) error stop 2
  if (any([0.5, -1, 2] /= [0.5, -1.0, 2.0]) .or. kind([0.1d0, 1]) /= 8) error stop 3
end program
