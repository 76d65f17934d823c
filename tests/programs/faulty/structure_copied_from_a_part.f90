! Wrong: the device has one component of the source, and the construct copies all of it.
! names: part source member present
type field
  integer :: x(20), y(20)
end type
type(field) :: source, copy
source = field(1, 2)
!$acc enter data copyin(source%x)
!$acc serial
copy = source
!$acc end serial
print *, copy%y(1)
end
