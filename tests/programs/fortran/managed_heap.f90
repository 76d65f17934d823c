! Under -gpu=managed, allocated data needs no clause, however deep it lies.
! test-flags: -gpu=managed
module grids
  implicit none
  type :: patch
    real, allocatable :: u(:, :)
    integer, pointer :: tags(:)
  end type
  type(patch), allocatable :: patches(:)
  real, allocatable :: weights(:), declared(:)
  !$acc declare create(declared)
contains
  real function weight(i)
    !$acc routine seq
    integer, value :: i
    weight = weights(i) + declared(i)
  end function
end module

program main
  use grids
  implicit none
  type(patch) :: spare
  integer :: p, i, j

  allocate (patches(4), declared(8))
  weights = [(real(i), i = 1, 8)]
  declared = 10
  !$acc update device(declared)
  do p = 1, 4
    allocate (patches(p)%u(8, p), source=1.0)
    allocate (patches(p)%tags(8), source=p)
  end do
  spare = patches(4)
  !$acc parallel loop gang
  do p = 1, 4
    !$acc loop vector collapse(2)
    do j = 1, p
      do i = 1, 8
        patches(p)%u(i, j) = spare%u(i, j) + weight(i) * patches(p)%tags(i)
      end do
    end do
  end do
  do p = 1, 4
    if (any(patches(p)%u(:, p) /= 1 + (weights + 10) * p)) error stop 1
    deallocate (patches(p)%tags)
  end do
  deallocate (patches, weights, declared)
end program
