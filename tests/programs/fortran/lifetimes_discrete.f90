! Device copies follow their variables through assignments, moves, returns and branches.
module tables
  implicit none
  real, allocatable :: w(:), v(:), linked(:)
  !$acc declare create(w, v) link(linked)
contains
  real function entry(i)
    !$acc routine
    integer :: i
    entry = w(i) + v(i) + linked(i) + size(w)
  end function

  subroutine expect(first, code)
    real :: first, got(2)
    integer :: code, i
    !$acc update device(w, v)
    !$acc parallel loop copyin(linked)
    do i = 1, 2
      got(i) = entry(i)
    end do
    if (got(1) /= first) error stop code
  end subroutine

  ! It never deletes what it enters.
  real function leaky(value)
    real :: value, kept(64), total
    kept = value
    !$acc enter data copyin(kept)
    !$acc kernels
    total = sum(kept)
    !$acc end kernels
    leaky = total
  end function

  subroutine early(a, stay)
    real :: a(..)
    logical :: stay
    !$acc data copy(a)
    select rank (a)
    rank (2)
      !$acc kernels present(a)
      a = a + 1
      !$acc end kernels
    end select
    if (.not. stay) return
    !$acc end data
  end subroutine
end module

program lifetimes
  use tables
  use openacc
  implicit none
  real, allocatable :: other(:)
  real :: a(3, 2)
  integer :: pass
  linked = [100, 100]
  w = [1, 2]
  other = [10, 20]
  call move_alloc(other, v)
  call expect(113.0, 1)
  w = [5, 6, 7]
  call expect(118.0, 2)
  call move_alloc(w, v)
  w = [1, 1, 1, 1]
  call expect(110.0, 3)
  call move_alloc(v, other)
  if (acc_is_present(other)) error stop 4

  if (leaky(1.0) /= 64) error stop 5
  if (leaky(2.0) /= 128) error stop 6

  call acc_wait(int(size(w), 8) + command_argument_count())
  a = 0
  call early(a, .false.)
  call early(a, .true.)
  passes: do pass = 1, 9
    !$acc data copy(a)
    !$acc kernels
    a = a + 1
    !$acc end kernels
    do
      if (pass == 1) cycle passes
      exit
    end do
    if (pass == 3) goto 10
    !$acc end data
  end do passes
10 if (any(a /= 5) .or. acc_is_present(a)) error stop 7
end program
