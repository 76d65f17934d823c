! Two names for one scalar stay one, though the construct makes them private.
program names
  implicit none
  integer, parameter :: n = 100
  real :: a(n), seen(4), x, third
  integer :: bits(n), pattern, i
  equivalence (x, pattern), (third, a(3))
  a = [(i, i = 1, n)]
  !$acc parallel loop
  do i = 1, n
    x = 2 * a(i)
    bits(i) = pattern
  end do
  if (any(bits /= transfer(2 * a, bits))) error stop 'bits'
  !$acc serial ! test-launches: serial-fallback (third is an element of a)
  do i = 1, 4
    a(3) = a(3) + 1
    seen(i) = third
  end do
  !$acc end serial
  if (any(seen /= [4, 5, 6, 7])) error stop 'element'
end program
