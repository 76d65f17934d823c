! A change that is a NaN must not look like convergence.
program diverged
  use ieee_arithmetic
  implicit none
  integer, parameter :: n = 30
  real(8) :: change(n, n), inferred, declared, least, whole
  integer :: i, j
  change = 0
  change(5:, 5:) = ieee_value(0d0, ieee_quiet_nan)
  inferred = 0
  declared = 0
  least = 1
  !$acc kernels
  do j = 1, n
    do i = 1, n
      inferred = max(inferred, abs(change(i, j)))
      least = min(least, change(i, j))
    end do
  end do
  whole = maxval(abs(change(5:, 5:)))
  !$acc end kernels
  !$acc parallel num_gangs(3) reduction(max:declared)
  !$acc loop gang
  do j = 1, n
    !$acc loop vector reduction(max:declared)
    do i = 1, n
      declared = max(declared, abs(change(i, j)))
    end do
  end do
  !$acc end parallel
  if (.not. all(ieee_is_nan([inferred, declared, least, whole]))) stop 1
  ! Unlike `max`, `merge` says what becomes of a NaN: the next number replaces it.
  change(n, n) = 3
  inferred = 0
  !$acc kernels
  do i = 1, n
    inferred = merge(inferred, change(i, n), inferred > change(i, n))
  end do
  !$acc end kernels
  if (.not. inferred == 3) stop 2
end program
