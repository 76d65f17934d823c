! A gang's private scalar lasts from one gang loop to the next, and a marked loop's variable is
! private to it.
program main
  implicit none
  integer, parameter :: gangs = 16
  integer :: g, k, mine, after, seen(4 * gangs)
  !$acc parallel num_gangs(gangs) private(mine) copyout(seen)
  !$acc loop gang(static:1) private(g)
  do g = 1, gangs
    mine = 7 * g
  end do
  !$acc loop gang(static:4) vector
  do g = 1, 4 * gangs
    seen(g) = mine
  end do
  !$acc end parallel
  if (any(seen /= [(7 * ((g + 3) / 4), g = 1, 4 * gangs)])) error stop 'seen'

  !$acc kernels copyout(seen, after) ! test-launches: serial (code between the loops)
  k = 1000
  !$acc loop
  do k = 1, 4 * gangs ! test-launches: parallel
    seen(k) = k
  end do
  after = k
  !$acc end kernels
  if (after /= 1000 .or. seen(gangs) /= gangs) error stop 'after'
end program
