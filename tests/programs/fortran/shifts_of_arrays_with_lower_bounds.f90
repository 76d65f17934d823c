! cshift and eoshift take the right elements of arrays that do not start at 1, on the host and the device.
module shifts
  implicit none
  integer, parameter :: turned(3, 2) = reshape([2, 3, 1, 5, 6, 4], [3, 2])
  integer, parameter :: moved(3, 2) = reshape([0, 0, 1, 0, 0, 4], [3, 2])
contains
  subroutine check(assumed, explicit, pointed)
    integer :: assumed(5:, 0:), explicit(-2:0, 2), got(3, 2, 3)
    integer, pointer :: pointed(:, :)
    if (any(cshift(assumed, 1) /= turned) .or. any(eoshift(assumed, -2) /= moved)) error stop 1
    if (any(cshift(explicit, 1) /= turned) .or. any(eoshift(explicit, -2) /= moved)) error stop 2
    if (any(cshift(pointed, 1) /= turned) .or. any(eoshift(pointed, -2) /= moved)) error stop 3
    !$acc kernels
    got(:, :, 1) = eoshift(assumed, -2)
    got(:, :, 2) = eoshift(explicit, -2)
    got(:, :, 3) = eoshift(pointed, -2)
    !$acc end kernels
    if (any(got /= spread(moved, 3, 3))) error stop 4
    pointed = cshift(pointed, 1) + eoshift(assumed, -2)
    if (any(pointed /= turned + moved)) error stop 5
  end subroutine
end module

program main
  use shifts
  implicit none
  integer :: a(3, 2)
  integer, pointer :: p(:, :)
  a = reshape([1, 2, 3, 4, 5, 6], [3, 2])
  allocate(p(7:9, -1:0), source=a)
  call check(a, a, p)
end program
