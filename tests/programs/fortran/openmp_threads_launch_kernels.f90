! Host threads each launch a kernel, and a combined OpenMP construct sums their results.
! test-flags: -mp
program openmp_threads_launch_kernels
  implicit none
  integer :: a(100, 4), i, k, total
  total = 0
  !$omp parallel do reduction(+:total) num_threads(2)
  do k = 1, 4
    !$acc parallel loop copyout(a(:, k:k)) async(k)
    do i = 1, 100
      a(i, k) = i*k
    end do
    !$acc wait(k)
    total = total + sum(a(:, k))
  end do
  if (total /= 50500) error stop 1
end program
