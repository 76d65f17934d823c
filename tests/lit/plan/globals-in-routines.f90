! A clause gives no copy to a routine that names the variable itself.
! RUN: rm -rf %t && mkdir %t && cd %t
! RUN: gwfortran -acc=emu -c %s 2>&1 | FileCheck %s --implicit-check-not='itself, and not'
module state
  real :: energy, scratch(3)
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
end module

subroutine loops(a)
  use state
  real :: a(100)
  ! CHECK: :[[#@LINE+1]]: warning: a routine that this construct calls uses the global 'energy' itself, and not its private or reduction copy; pass it as an argument
  !$acc parallel loop reduction(+:energy)
  do i = 1, 100
    call add(a(i))
  end do
  ! CHECK: :[[#@LINE+1]]: warning: {{.*}} the global 'scratch' itself, and not its private
  !$acc parallel loop private(scratch)
  do i = 1, 100
    scratch = a(i)
    a(i) = first()
  end do
  !$acc parallel loop reduction(+:energy)
  do i = 1, 100
    call add_to(energy, a(i))
  end do
end subroutine
