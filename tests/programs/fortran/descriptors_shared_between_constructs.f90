! Equal descriptors, of constants and of empty results, serve two constructs and the host between them.
module sums
  implicit none
contains
  integer function total(x)
    !$acc routine seq
    integer :: x(:)
    total = sum(x)
  end function
end module

program main
  use sums
  implicit none
  integer :: x(3), a(4), p(2), q(2)
  x = [1, 4, 2]
  a(1) = total([7, 8])
  !$acc serial
  a(2) = total([7, 8]) + total([1, 2, 3])
  p = pack(x, x > 1)
  !$acc end serial
  a(3) = total([1, 2, 3]) + sum(pack(x, x < 4))
  !$acc kernels ! test-launches: serial (code between the loops)
  a(4) = total([1, 2, 3]) ! test-launches: parallel
  q = pack(x, x < 4)
  !$acc end kernels
  if (any(a /= [15, 21, 9, 6]) .or. any(p /= [4, 2]) .or. any(q /= [1, 2])) error stop
end program
