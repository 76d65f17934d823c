! A routine that is not inlined sees what the construct stores in a module scalar, and the variable
! of a search keeps its value.
module state
  implicit none
  integer :: step, found
  !$acc declare create(step)
contains
  recursive integer function scaled(i) result(answer)
    !$acc routine seq
    integer, value :: i
    answer = step
    if (i > 1) answer = answer + scaled(i - 1)
  end function
end module

program globals_and_searches
  use state
  implicit none
  integer :: a(50), i, pass
  !$acc kernels
  do pass = 1, 3 ! test-launches: parallel one-gang (the passes are in order)
    step = 2 * pass
    !$acc loop independent
    do i = 1, 50
      a(i) = scaled(mod(i, 4) + 1)
    end do
  end do
  do found = 1, 50
    if (a(found) == 24) exit
  end do
  !$acc end kernels
  if (any(a(1:4) /= [12, 18, 24, 6]) .or. found /= 3) error stop 1
end program
