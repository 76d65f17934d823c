! The device has a part of one element, and the constructs use no more than that.
type field
  integer :: n, x(100), y(100)
end type
type, extends(field) :: longer
  integer :: z(37)
end type
type(field) :: fixed(3)
type(field), allocatable :: rows(:)
class(field), allocatable :: extended(:)
allocate(rows(3), source = field(0, 1, 2))
allocate(extended(3), source = longer(0, 1, 2, 3))
fixed = rows
k = 3
!$acc enter data copyin(fixed(k)%y, rows(k)%x(11:20), extended(k)%y)
!$acc parallel loop
do i = 11, 20
  fixed(k)%y(i * rows(k)%x(i)) = 7
  extended(k)%y(i * rows(k)%x(i)) = 8
end do
!$acc exit data copyout(fixed(k)%y, rows(k)%x(11:20), extended(k)%y)
if (sum(fixed(k)%y) /= 250 .or. sum(extended(k)%y) /= 260) error stop
end
