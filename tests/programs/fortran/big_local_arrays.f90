! Local arrays larger than the stack work, in host code and in regions.
subroutine work(total)
  implicit none
  integer, parameter :: n = 1200
  real(8), intent(out) :: total
  real(8) :: a(n, n), b(n, n)
  integer :: i
  a = 1
  b = 2
  !$acc parallel loop
  do i = 1, n
    a(i, 7) = a(i, 7) + b(i, 9)
  end do
  total = sum(a) - n*n
end subroutine

program big_local_arrays
  real(8) :: total
  call work(total)
  if (total /= 2400) error stop 1
end program
