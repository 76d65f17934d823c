! Every core uses the rounding mode that the program has set, and the program sees their flags.
! RUN: gwfortran -acc=multicore %s -o %t && env ACC_NUM_CORES=4 %t
program main
  use ieee_arithmetic
  implicit none
  integer, parameter :: n = 400000
  real, allocatable :: a(:), b(:)
  logical :: overflowed
  integer :: i
  allocate (a(n), b(n), source=1e-10)
  call add()
  if (any(b /= 1)) error stop 1
  call ieee_set_rounding_mode(ieee_up)
  call add()
  if (any(b <= 1)) error stop 2
  a(n) = huge(a)
  call add()
  call ieee_get_flag(ieee_overflow, overflowed)
  if (.not. overflowed) error stop 3
contains
  subroutine add()
    !$acc parallel loop num_gangs(4)
    do i = 1, n
      b(i) = 1 + a(i)
    end do
  end subroutine
end program
