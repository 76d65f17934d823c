! Heat spreads from one edge of a plate. In a `kernels` region the compiler finds the parallel
! loops itself, and the `data` region keeps the plate on the device between steps.
program heat
  implicit none
  integer, parameter :: n = 1000, steps = 400
  real(8), allocatable :: old(:, :), new(:, :)
  integer :: i, j, step
  integer(8) :: start, finish, rate

  allocate(old(n, n), new(n, n))
  old = 0
  old(:, 1) = 100

  !$acc data copy(old) create(new)
  call system_clock(start, rate)
  do step = 1, steps
    !$acc kernels
    do j = 2, n - 1
      do i = 2, n - 1
        new(i, j) = 0.25d0 * (old(i - 1, j) + old(i + 1, j) + old(i, j - 1) + old(i, j + 1))
      end do
    end do
    do j = 2, n - 1
      do i = 2, n - 1
        old(i, j) = new(i, j)
      end do
    end do
    !$acc end kernels
  end do
  call system_clock(finish)
  !$acc end data

  print '(a, f0.3)', 'result ', sum(old) / n
  print '(a, f6.4)', 'seconds ', real(finish - start, 8) / rate
end program
