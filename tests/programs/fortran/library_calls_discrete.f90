! The openacc module moves whole arrays, sections and counts of bytes, and attaches descriptors.
program library_calls
  use openacc
  use iso_c_binding
  implicit none
  type box
    integer, pointer :: p(:)
  end type
  type(box) :: b
  integer, target :: a(10, 4), other(10)
  type(c_ptr) :: raw
  character(64) :: name
  logical :: inside
  integer :: i
  a = 1
  call acc_copyin(a)
  if (.not. acc_is_present(a(:, 2:3)) .or. acc_is_present(other)) error stop 1
  a = 2
  call acc_update_device(a(3, :))
  call acc_update_device_async(a(1, 2), 8, 1)
  call acc_wait(1)
  b%p(0:) => a(:, 2)
  !$acc enter data copyin(b)
  call acc_attach(b%p)
  !$acc serial present(b) copyout(inside) ! test-launches: serial (the test needs no loop)
  b%p(9) = sum(b%p)
  inside = acc_on_device(acc_device_not_host)
  !$acc end serial
  call acc_detach(b%p)
  !$acc exit data delete(b)
  call acc_copyout(a)
  if (a(10, 2) /= 13 .or. count(a == 2) /= 6 .or. acc_is_present(a) .or. .not. inside) error stop 2

  raw = acc_malloc(40)
  other = [(i, i = 1, 10)]
  call acc_memcpy_to_device(raw, other, 40_c_size_t)
  other = 0
  call acc_map_data(other, raw, 40)
  if (.not. c_associated(acc_deviceptr(other), raw)) error stop 3
  call acc_update_self(other)
  call acc_unmap_data(other)
  call acc_free(raw)
  if (sum(other) /= 55) error stop 4
  call acc_get_property_string(0, acc_get_device_type(), acc_property_name, name)
  if (len_trim(name) == 0) error stop 5
end program

! test-warns: 26
! test-differs: 25
