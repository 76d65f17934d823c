! A routine that names a variable of which a clause makes copies draws a warning.
! RUN: rm -rf %t && mkdir %t && cd %t
! RUN: gwfortran -acc=emu -c %s 2>&1 | FileCheck %s --implicit-check-not='names the global'
module state
  real :: energy, scratch(3), level
  !$acc declare create(level)
contains
  subroutine add(x)
    energy = energy + x
  end subroutine
  subroutine add_to(total, x)
    total = total + x
  end subroutine
  real function first()
    first = scratch(1)
  end function
  real function height()
    height = level
  end function
end module

subroutine loops(a)
  use state
  real :: a(100)
  ! CHECK: :[[#@LINE+1]]: warning: a routine that is called here names the global 'energy', and is given the private or reduction copy, which the standard does not promise; pass it as an argument
  !$acc parallel loop reduction(+:energy)
  do i = 1, 100
    call add(a(i))
  end do
  ! CHECK: :[[#@LINE+1]]: warning: {{.*}} the global 'scratch', and is given the private
  !$acc parallel loop private(scratch)
  do i = 1, 100
    scratch = a(i)
    a(i) = first()
  end do
  ! CHECK: :[[#@LINE+1]]: warning: {{.*}} the global 'level', and as the standard says, reads that and not the private or reduction copy; pass it as an argument
  !$acc parallel loop private(level)
  do i = 1, 100
    level = a(i)
    a(i) = level + height()
  end do
  !$acc parallel loop reduction(+:energy)
  do i = 1, 100
    call add_to(energy, a(i))
  end do
end subroutine
