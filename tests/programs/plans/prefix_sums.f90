! Prefix sums over sections, along either dimension, and between other loops of one construct.
program prefix_sums
  implicit none
  integer, parameter :: n = 9001, m = 5
  real(8) :: a(n, m), b(n, m), want(n, m), across(m, n), total
  complex(8) :: z(n), sumz
  integer :: counts(n), starts(n + 1), i, j

  do j = 1, m
    a(:, j) = [(modulo(i * j, 7) - 2, i = 1, n)]
    want(1, j) = a(1, j)
    do i = 2, n
      want(i, j) = want(i - 1, j) + a(i, j)
    end do
  end do

  call by_columns(a, b)
  if (any(b /= want)) error stop 'columns'
  call by_rows(transpose(a), across)
  if (any(transpose(across) /= want)) error stop 'rows'
  call cumulative(a(:, 2), across(2, :), total)
  if (total /= want(n, 2) .or. any(across(2, :) /= 2 * want(:, 2) - total)) error stop 'section'

  counts = int(a(:, 1)) + 2
  starts(1) = 1
  !$acc kernels ! test-launches: serial (it reads the first offset)
  do i = 1, n ! test-launches: parallel one-gang (the CPU sums in order)
    starts(i + 1) = starts(i) + counts(i)
  end do
  !$acc end kernels
  if (any(starts(2:) /= want(:, 1) + [(2 * i + 1, i = 1, n)])) error stop 'through the array'

  sumz = (1, 2)
  !$acc kernels
  do i = 1, n ! test-launches: parallel one-gang (the CPU sums in order)
    sumz = sumz + cmplx(a(i, 1), a(i, 3), 8)
    z(i) = sumz
  end do
  !$acc end kernels
  if (any(z /= cmplx(want(:, 1) + 1, want(:, 3) + 2, 8)) .or. sumz /= z(n)) error stop 'complex'

contains

  subroutine by_columns(x, y)
    real(8), intent(in) :: x(:, :)
    real(8), intent(out) :: y(:, :)
    real(8) :: s
    integer :: i, j
    !$acc kernels
    do j = 1, size(x, 2)
      s = 0
      do i = 1, size(x, 1)
        s = s + x(i, j)
        y(i, j) = s
      end do
    end do
    !$acc end kernels
  end subroutine

  subroutine by_rows(x, y)
    real(8), intent(in) :: x(:, :)
    real(8), intent(out) :: y(:, :)
    real(8) :: s
    integer :: i, j
    !$acc parallel loop private(s)
    do j = 1, size(x, 1)
      s = 0
      do i = 1, size(x, 2)
        s = s + x(j, i)
        y(j, i) = s
      end do
    end do
  end subroutine

  subroutine cumulative(x, y, s)
    real(8), intent(in) :: x(:)
    real(8), intent(out) :: y(:), s
    integer :: i
    !$acc kernels
    y = x
    s = 0
    do i = 1, size(x) ! test-launches: parallel one-gang (the CPU sums in order)
      s = s + y(i)
      y(i) = s
    end do
    y = 2 * y - s
    !$acc end kernels
  end subroutine
end program
