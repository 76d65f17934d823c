! Products of assumed-shape arrays, whose strides only the run can tell, with exact arithmetic.
module products
  implicit none
contains
  subroutine update(c, a, b, alpha)
    real(8) :: c(:, :), a(:, :), b(:, :), alpha
    integer :: i, j, k
    !$acc kernels
    do j = 1, size(c, 2)
      do k = 1, size(a, 2)
        do i = 1, size(c, 1)
          c(i, j) = c(i, j) - alpha * a(i, k) * b(k, j)
        end do
      end do
    end do
    !$acc end kernels
  end subroutine

  subroutine gram(c, a)
    real(8) :: c(:, :), a(:, :), total
    integer :: i, j, k
    !$acc parallel loop
    do j = 1, size(a, 2)
      !$acc loop
      do i = j, size(a, 2)
        total = 0
        !$acc loop reduction(+:total)
        do k = 1, size(a, 1)
          total = total + a(k, i) * a(k, j)
        end do
        c(i, j) = total
      end do
    end do
  end subroutine

  subroutine several(c, a, b)
    real(8) :: c(:, :)
    real(4) :: a(:, :)
    real(8) :: b(:, :)
    integer :: i, j, k
    !$acc kernels
    do j = 1, size(c, 2)
      do i = 1, size(c, 1)
        do k = 1, size(b, 2) - 3
          c(i, j) = c(i, j) + b(i, k) * b(j, k + 1) - b(i, k + 1) * b(j, k + 2) &
                    + b(i, k + 2) * b(j, k) + a(i, k) * b(j, k + 3)
        end do
      end do
    end do
    !$acc end kernels
  end subroutine
end module

use products
implicit none
integer, parameter :: n = 226, m = 230, p = 21, rows = 4100, few = 40
real(8) :: a(2 * n, p), b(p, m), c(n, m), thin(rows, few), g(few, few), want(few, few)
real(4) :: single(n, p)
integer :: i

a = reshape([(mod(7 * i + i / 13, 11), i = 1, size(a))], shape(a))
b = reshape([(mod(5 * i + i / 17, 11), i = 1, size(b))], shape(b))
c = 1
!$acc data copyin(a)
call update(c, a(:n, :), b, 2d0)
call update(c, a(2:n + 1, :), b, 3d0)
call update(c, a(2 * n:1:-2, :), b, 1d0)
!$acc end data
if (any(c /= 1 - matmul(2 * a(:n, :) + 3 * a(2:n + 1, :) + a(2 * n:1:-2, :), b))) error stop 1

single = real(a(n + 1:, :))
c = 0
call several(c, single, a)
if (any(c /= outer(0, 1) - outer(1, 2) + outer(2, 0) &
        + matmul(a(n + 1:, :p - 3), transpose(a(:m, 4:))))) error stop 3

do i = 0, size(thin) - 1
  thin(mod(i, rows) + 1, i / rows + 1) = mod(7 * i + i / 13, 11)
end do
g = -1
want = matmul(transpose(thin), thin)
do i = 2, few
  want(:i - 1, i) = -1
end do
call gram(g, thin)
if (any(g /= want)) error stop 2
contains
  function outer(left, right)
    integer :: left, right
    real(8) :: outer(n, m)
    outer = matmul(a(:n, 1 + left:p - 3 + left), transpose(a(:m, 1 + right:p - 3 + right)))
  end function
end
