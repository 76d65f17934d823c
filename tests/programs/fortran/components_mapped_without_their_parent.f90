! Clauses name arrays that lie within a derived type. The other components are copied as needed.
module fields
  type field
    real :: x(100)
    integer :: n
    real :: y(10, 10), scale
  end type
  type(field) :: global
contains
  subroutine fill(f)
    type(field) :: f
    f = field([(i, i = 1, 100)], 100, 1, 2)
  end subroutine

  subroutine advance(f)
    type(field) :: f
    !$acc kernels copy(f%x(1:100)) copyin(f%y)
    f%x = f%x * f%scale + f%y(3, 4)
    !$acc end kernels
  end subroutine

  subroutine shift(f)
    class(field) :: f
    !$acc parallel loop copy(f%x)
    do i = 1, f%n
      f%x(i) = f%x(i) + f%y(1, mod(int(f%x(i)), 10) + 1)
    end do
  end subroutine
end module

use fields
type holder
  type(field), allocatable :: held
end type
type(field) :: s
type(field), pointer :: pointed
type(holder) :: outer
type(field), allocatable :: held
call fill(s)
!$acc data copy(s%x) copyin(s%y)
do k = 2, 3
  s%scale = k
  !$acc parallel loop
  do i = 1, s%n
    s%x(i) = s%x(i) * s%scale + s%y(mod(i, 10) + 1, 2)
  end do
end do
!$acc end data
if (any(s%x /= [(6 * i + 4, i = 1, 100)])) error stop 1

call fill(s)
call advance(s)
!$acc data copy(s)
call advance(s)
!$acc end data
if (any(s%x /= [(4 * i + 3, i = 1, 100)])) error stop 2

call fill(global)
!$acc parallel loop copy(global%x)
do i = 1, global%n
  global%x(i) = global%x(i) * global%scale
end do
if (any(global%x /= [(2 * i, i = 1, 100)])) error stop 3

! The subscripts come from data, so the whole component is copied.
call fill(s)
!$acc parallel loop copyin(s%x)
do i = 1, 10
  s%y(i, int(s%x(i))) = global%y(1, int(s%x(i))) + 4
end do
if (sum(s%y) /= 140) error stop 4

call fill(s)
held = s
call shift(held)
!$acc parallel loop copy(held%x)
do i = 1, 100
  held%x(i) = held%x(i) * held%scale
end do
if (any(held%x /= [(2 * i + 2, i = 1, 100)])) error stop 5

allocate(pointed, outer%held, source = s)
!$acc data copy(pointed%x, outer%held%x)
!$acc parallel loop
do i = 1, 100
  pointed%x(i) = pointed%x(i) + pointed%y(1, 2)
  outer%held%x(i) = outer%held%n
end do
!$acc end data
if (any(pointed%x /= [(i + 1, i = 1, 100)]) .or. any(outer%held%x /= 100)) error stop 6
end
