! A dummy `a(1)` may have one element, or stand for `a(*)`.
module routines
  implicit none
contains
  subroutine gather(a, place, b, n)
    integer :: n, place(n), i
    real :: a(1), b(n)
    !$acc parallel loop
    do i = 1, n
      b(i) = a(place(i))
    end do
  end subroutine

  subroutine scatter(a, row, column, n)
    integer :: n, row(n), column(n), i
    real :: a(n, 1)
    !$acc parallel loop
    do i = 1, n
      a(row(i), column(i)) = i
    end do
  end subroutine

  subroutine set(a, i)
    !$acc routine seq
    real :: a(*)
    integer :: i
    a(i) = -i
  end subroutine

  subroutine set_some(a, n)
    integer :: n, i
    real :: a(1)
    !$acc parallel loop
    do i = 1, n
      if (mod(i, 2) == 0) call set(a, i)
    end do
  end subroutine
end module

program last_extent
  use routines
  implicit none
  integer, parameter :: n = 40
  integer :: i, ones(n), back(n)
  real :: single(1), long(n), b(n), column(n, 1)
  ones = 1
  back = [(n + 1 - i, i = 1, n)]
  single = 7
  call gather(single, ones, b, n)
  if (any(b /= 7)) stop 1
  call scatter(column, back, ones, n)
  if (any(column(:, 1) /= back)) stop 2

  long = back
  !$acc data copyin(long)
  call gather(long, back, b, n)
  !$acc end data
  if (any(b /= [(i, i = 1, n)])) stop 3
  call set_some(long, n)
  if (any(long /= [(merge(-i, back(i), mod(i, 2) == 0), i = 1, n)])) stop 4
end program
