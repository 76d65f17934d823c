! A cache directive may stand between a construct and its loop.
program main
  implicit none
  integer :: i, j, a(8, 8), weight(2)
  weight = [3, 4]
  a = 1
  !$acc kernels
  !$acc cache(weight)
  !$acc loop independent
  do j = 1, 8
    a(:, j) = a(:, j) * weight(mod(j, 2) + 1)
  end do
  !$acc end kernels
  !$acc parallel loop collapse(2)
  !$acc cache(weight)
  do j = 1, 8
    !$acc cache(a(1:8, j))
    do i = 1, 8
      a(i, j) = a(i, j) + i
    end do
  end do
  if (any(a /= reshape([((3 + mod(j, 2) + i, i = 1, 8), j = 1, 8)], [8, 8]))) error stop
end program
