! Wrong: the device has one component of the variable, and the loop reads another.
! names: part field member present
type pair
  integer :: x(100), y(100)
end type
type(pair), allocatable :: field
field = pair(0, 1)
!$acc enter data copyin(field%x)
!$acc parallel loop
do i = 1, 100
  field%x(i) = field%x(i) + field%y(i)
end do
end
