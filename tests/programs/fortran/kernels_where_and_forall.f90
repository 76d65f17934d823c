! Masked and indexed assignments whose two sides overlap, in `kernels` and on the host.
program kernels_where_and_forall
  implicit none
  integer, parameter :: n = 19
  integer :: a(n, n), b(n, n), v(n), order(n), i, j, first(n, 2*n + 2)
  logical :: device
  do i = 0, 1
    a = reshape([(mod(j*j + 3*j, 17) - 8, j=1, n*n)], shape(a))
    b = transpose(a) - 1
    order = [(mod(7*j, n) + 1, j=1, n)]
    v = order**2
    device = i == 1
    call statements(a, b, v, order, n)
    if (.not. device) first = reshape([a, b, v, order], shape(first))
  end do
  if (any([first] /= [a, b, v, order])) error stop 1
contains
  subroutine statements(a, b, v, order, n)
    integer :: a(:, :), b(:, :), v(:), order(:), n, i, j
    !$acc kernels if(device) ! test-launches: serial (code between the loops)
    where (a > 0) ! test-launches: parallel
      a = a(n:1:-1, :) + 1
    elsewhere (b > 0)
      b = 100/b + transpose(b)
    elsewhere
      where (a < -4) a = a + sum(b)
    end where
    where (b /= 0) b = 1000/b
    where (a(:, 2:) > b(:, 2:)) a(:, 2:) = a(:, :n - 1) + 1
    forall (i=1:n, j=n:1:-2, a(i, j) /= 1) a(i, j) = a(j, i) + j
    forall (i=1:n, j=1:n, a(i, j) > 0) a(i, j) = a(i, j)*2 + i
    forall (i=1:n) b(i, :) = b(i, :) + i
    forall (i=2:n) b(i, :) = b(i - 1, :) + a(:, i)
    forall (j=1:n) a(2:, j) = a(:n - 1, n + 1 - j)
    forall (i=1:n)
      v(i) = v(n + 1 - i) + i
      a(i, 1:i) = a(1:i, i) + v(i)
    end forall
    forall (i=1:n) ! test-launches: serial (the masks are saved in order)
      where (b(:, i) > 0) b(:, i) = b(i, :)
    end forall
    v(order) = v + 1
    forall (i=1:n) order(order(i)) = i
    v = [v(3:), pack(order, order < 3)]
    !$acc end kernels
  end subroutine
end program
