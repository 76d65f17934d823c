! Code that breaks a rule of Fortran or OpenACC, and whose meaning is clear.
!$acc routine seq
real function twice(x)
  twice = 2*x
end function

subroutine fill(a, n)
  real :: a(1)
  !$acc parallel loop
  do i = 1, n
    a(i) = i
  end do
end subroutine

program lax_code
  real :: a(5), total, t, times(2), three
  real(8) :: wide(3)
  logical :: yes
  external :: etime, dtime
  call fill(a, 5)
  total = 0
  !$acc kernels private(t) reduction(+:total)
  do i = 1, 5
    t = twice(a(i))
    total = total + t
  end do
  !$acc end kernels
  if (total /= 30) error stop 1
  !$acc parallel loop private(total, t, t) reduction(-:total)
  do i = 1, 5
    t = a(i)
    if (iand(i, 1)) total = total - t
  end do
  if (total /= 21) error stop 2
  !$acc parallel loop gang vector
  a(:) = a(:) + 1
  !$acc end parallel loop
  if (sum(a) /= 20) error stop 3
  !$acc kernels
  !$acc loop independent
  do k = 1, 2
    !$acc loop independent private(i, k)
    do i = 1, 2
      a(i + 2*k - 2) = k
    end do
  end do
  !$acc end kernels
  if (any(a /= [1, 1, 2, 2, 6])) error stop 7
  three = 3.5
  wide = [three, 0.1d0, 2]
  if (any(wide /= [3.5d0, 0.1d0, 2d0]) .or. size([(i, i=1, three)]) /= 3) error stop 4
  yes = total > 0
  if (yes .ne. .true.) error stop 5
  if (total < 0) print '(a, i3', 'never', 1
  if (etime(times) < 0 .or. dtime(times) < 0 .or. iargc() /= 0) error stop 6
end program
