! An array of more than 4 GB and 2^32 elements, with default-integer subscripts, goes both ways.
! test-targets: gpu
! test-alone
program huge_array
  implicit none
  integer, parameter :: m = 65537, n = 65541
  integer(1), allocatable :: a(:, :)
  integer(8) :: total
  integer :: i, j
  allocate(a(m, n))
  a(:, 1:n - 1) = 1
  a(:, n) = 2
  total = 0
  !$acc kernels copy(a)
  do j = 1, n
    do i = 1, m
      total = total + a(i, j)
      a(i, j) = a(i, j) + int(mod(j, 100), 1)
    end do
  end do
  !$acc end kernels
  if (total /= int(m, 8) * (n + 1)) error stop 'wrong sum'
  if (any(a(m, :n - 1) /= [(1 + mod(j, 100), j = 1, n - 1)]) .or. any(a(:, n) /= 43)) error stop 'wrong element'
end program
