! One loop over assumed-shape arrays is right whether none, some or all of them are contiguous.
program loops_over_any_stride
  implicit none
  integer, parameter :: n = 70
  real(8) :: a(2 * n, n), b(2 * n, n), expected(2 * n, n)
  integer :: i, to, from
  integer, parameter :: first(3) = [1, 1, n], last(3) = [n, 2 * n, 1], step(3) = [1, 2, -1]

  b = reshape([(mod(i * 37, 101), i = 1, size(b))], shape(b))
  do to = 1, 3
    do from = 1, 3
      a = 1
      expected = 1
      associate (want => expected(first(to):last(to):step(to), :), &
                 given => b(first(from):last(from):step(from), :))
        want = 1 + given + matmul(given, given)
      end associate
      !$acc data copy(a) copyin(b)
      call add(a(first(to):last(to):step(to), :), b(first(from):last(from):step(from), :))
      !$acc end data
      if (any(a /= expected)) error stop 'wrong sum'
    end do
  end do

contains

  subroutine add(x, y)
    real(8), intent(inout) :: x(:, :)
    real(8), intent(in) :: y(:, :)
    real(8) :: total
    integer :: i, j, k
    !$acc parallel loop present(x, y)
    do j = 1, size(x, 2)
      do i = 1, size(x, 1)
        x(i, j) = x(i, j) + y(i, j)
      end do
    end do
    !$acc parallel loop collapse(2) present(x, y)
    do j = 1, size(x, 2)
      do i = 1, size(x, 1)
        total = 0
        do k = 1, size(y, 2)
          total = total + y(i, k) * y(k, j)
        end do
        x(i, j) = x(i, j) + total
      end do
    end do
  end subroutine

end program
