! The results of spread, findloc, norm2 and iany have their shapes inside larger expressions, on the device and the host.
module nested
  implicit none
contains
  subroutine combine(x, y, got)
    !$acc routine seq
    integer :: x(:), y(:, :), got(:, :)
    got(:, 1) = sum(spread(x, 1, 2) + y, 1)
    got(:, 2) = iany(y, 1) + x + sum(findloc(x, 4))
    got(:, 3) = cshift(nint(norm2(real(y), 1)), 1)
    got(:, 4) = 0
    where (x > 1) got(:, 4) = count(spread(x, 1, 3) > spread(x, 2, 3), 1)
  end subroutine
end module

program main
  use nested
  implicit none
  integer, parameter :: want(3, 4) = reshape([9, 25, 18, 10, 19, 18, 13, 10, 5, 0, 2, 1], [3, 4])
  integer :: x(3), y(2, 3), got(3, 4)
  integer, allocatable :: wide(:, :), packed(:)
  x = [1, 4, 2]
  y = reshape([3, 4, 5, 12, 6, 8], [2, 3])
  call combine(x, y, got)
  if (any(got /= want)) error stop 1
  got = -1
  !$acc serial
  call combine(x, y, got)
  !$acc end serial
  if (any(got /= want)) error stop 2
  got = -1
  !$acc kernels
  got(:, 1) = sum(spread(x, 1, 2) + y, 1)
  got(:, 2) = iany(y, 1) + x + sum(findloc(x, 4))
  !$acc end kernels
  if (any(got(:, :2) /= want(:, :2))) error stop 3

  ! Only the device can tell that these need no new allocation.
  allocate(wide(2, 3), packed(2))
  !$acc kernels ! test-launches: serial (code between the loops)
  wide = spread(x, 1, 2) + y ! test-launches: parallel
  packed = pack(x, x > 1) + 1
  !$acc end kernels
  if (any(sum(wide, 1) /= want(:, 1)) .or. any(packed /= [5, 3])) error stop 4
end program
