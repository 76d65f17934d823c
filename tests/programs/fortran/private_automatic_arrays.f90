! Automatic variables in clauses, too large for the stack, and seen by internal procedures.
program private_automatic_arrays
  implicit none
  real :: results(6)
  call privates(4, results)
  if (any(results /= [17, 33, 49, 65, 81, 97])) error stop 1
  call large(3000000)
  call siblings(results, 2.0)
  if (results(2) /= 68) error stop 2
contains
  subroutine privates(n, results)
    integer :: n, j
    real :: results(6), t(n, n)
    character(n) :: c
    !$acc parallel loop private(t, c)
    do j = 1, 6
      t = j
      c = 'x'
      results(j) = sum(t) + len_trim(c)
    end do
  end subroutine

  subroutine large(n)
    integer :: n
    real(8) :: a(n)
    call random_number(a)
    if (maxval(a) > 1) error stop 3
  end subroutine
end program

subroutine siblings(a, factor)
  real :: a(6), factor, shifts(6)
  shifts = 2
  call all_of_them
contains
  subroutine all_of_them
    !$acc parallel loop
    do i = 1, 6
      a(i) = scaled(i)
    end do
  end subroutine
  real function scaled(k)
    scaled = factor*a(k) + shifts(k)
  end function
end subroutine
