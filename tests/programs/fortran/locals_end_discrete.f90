! What `enter data` left of a local variable is not taken for the copy of the next one.
module locals
  use openacc
  implicit none
  type field
    real, allocatable :: values(:)
  end type
  real, allocatable :: kept(:)
contains
  real function total(a)
    real :: a(100)
    integer :: i
    total = 0
    !$acc enter data copyin(a)
    !$acc parallel loop reduction(+:total)
    do i = 1, 100
      total = total + a(i)
    end do
  end function

  subroutine each_kind(value, n)
    real :: value
    integer :: n
    real :: fixed(100), automatic(n)
    real, allocatable :: implied(:), explicit(:)
    type(field) :: outer
    allocate (implied(n), explicit(n), outer%values(n), source=value)
    fixed = value
    automatic = value
    if (any([total(fixed), total(automatic), total(implied), total(explicit), &
             total(outer%values)] /= 100 * value)) error stop 1
    deallocate (explicit)
    block
      real, allocatable :: inner(:)
      allocate (inner(n), source=-value)
      if (total(inner) /= -100 * value) error stop 2
    end block
  end subroutine

  subroutine hand_over()
    real, allocatable :: local(:)
    allocate (local(100), source=1.)
    !$acc enter data copyin(local)
    call move_alloc(local, kept)
  end subroutine
end module

program main
  use locals
  call each_kind(1., 100)
  call each_kind(2., 100)
  if (acc_bytesalloc() /= 0) error stop 3
  call hand_over()
  if (.not. acc_is_present(kept)) error stop 4
end program
