! Equivalence, targets, associate names, pointers that a construct sets, and a module array that is
! also a dummy argument all give the serial answer.
module shared
  implicit none
  type cell
    integer :: key
  end type
  real :: w(8, 2) = 1, tally(8, 2) = 0
  real, pointer :: current(:), spare(:)
contains
  real function first_column(i)
    !$acc routine seq
    integer :: i
    first_column = w(i, 1)
  end function
  subroutine fill(x)
    real :: x(8)
    integer :: i
    !$acc parallel loop
    do i = 1, 8
      x(i) = first_column(i) + i
    end do
  end subroutine
  subroutine note(i)
    !$acc routine seq
    integer :: i
    tally(i, 1) = i
  end subroutine
  subroutine fill_and_note(x)
    real :: x(:)
    integer :: i
    !$acc parallel loop copyout(x)
    do i = 1, 8
      call note(i)
      x(i) = 2
    end do
  end subroutine
  subroutine scale(a, by)
    real, target :: a(:), by
    integer :: i
    !$acc kernels
    do i = 1, size(a) ! test-launches: serial-fallback (a scalar has two names)
      a(i) = a(i) * by
    end do
    !$acc end kernels
  end subroutine
end module

subroutine equivalenced
  real :: a(100), b(50), x, bits
  integer :: i, word
  equivalence (a(2), b(1)), (x, a(1)), (bits, word)
  a = 0; x = 1
  !$acc kernels
  do i = 1, 50 ! test-launches: serial-fallback (a scalar has two names)
    b(i) = a(i) + x
  end do
  x = 7
  a(60) = a(1)
  bits = 1
  a(61) = ishft(word, -23)
  !$acc end kernels
  if (.not. (a(51) == 51 .and. a(60) == 7 .and. x == 7 .and. a(61) == 127)) error stop 1
end

subroutine overlaid
  real :: head(2), tail, whole(3)
  common /block/ head, tail
  equivalence (whole(1), head(1))
  whole = 1
  !$acc kernels ! test-launches: serial-fallback (a scalar has two names)
  whole(3) = 5
  head(1) = tail
  !$acc end kernels
  if (whole(1) /= 5) error stop 2
end

subroutine time_levels
  real, pointer :: old(:), new(:), t(:)
  allocate(old(8), new(0:8)); old = 0; new = 0
  !$acc kernels
  do k = 1, 3 ! test-launches: serial (the pointers are swapped)
    do i = 1, 8
      new(i) = old(i) + 1
    end do
    t => old; old => new; new => t
  end do
  !$acc end kernels
  if (any(old(1:) /= 3) .or. lbound(old, 1) /= 0 .or. size(new) /= 8) error stop 3
  if (.not. associated(t, new)) error stop 4
  deallocate(old, new)
end

module state
  real :: energy = 0, scratch(3)
contains
  subroutine add(x)
    energy = energy + x
  end subroutine
  subroutine add_second
    real :: kept(2), weight
    common /work/ kept, weight
    call add(scratch(2) * weight + kept(1))
  end subroutine
end module

! The routines share the copies that the clauses make.
subroutine copied_globals
  use state
  real :: kept(2), weight
  common /work/ kept, weight
  kept = 1
  !$acc parallel loop private(scratch, weight) reduction(+:energy)
  do i = 1, 1000
    scratch = i
    weight = 2
    call add_second
  end do
  if (energy /= 1002000) error stop 12
end

program main
  use shared
  implicit none
  real, target :: a(4) = [1, 2, 3, 4], grid(3, 4)
  real, pointer :: row(:), held(:)
  type(cell), target :: cells(100)
  type(cell), pointer :: found => null()
  integer :: i
  call equivalenced
  call overlaid
  call time_levels
  call copied_globals

  call fill(w(:, 2))
  if (sum(w) /= 52) error stop 5
  call fill_and_note(tally(:, 2))
  if (sum(tally) /= 52) error stop 6

  call scale(a, a(2))
  if (any(a /= [2, 4, 12, 16])) error stop 7
  associate (pivot => a(2))
    !$acc kernels
    do i = 1, 4 ! test-launches: serial-fallback (a scalar has two names)
      a(i) = a(i) - pivot
    end do
    !$acc end kernels
  end associate
  if (any(a /= [-2, 0, 12, 16])) error stop 8

  grid = 0
  !$acc serial
  row => grid(2, :)
  row(3) = 9
  !$acc end serial
  if (.not. associated(row, grid(2, :)) .or. row(3) /= 9) error stop 9

  cells%key = [(i * i, i = 1, 100)]
  !$acc parallel loop
  do i = 1, 100
    if (cells(i)%key == 49) found => cells(i)
  end do
  if (.not. associated(found, cells(7))) error stop 10

  allocate(current(4), spare(4))
  current = 1; spare = 2
  !$acc data copy(current, spare)
  !$acc serial
  held => current; current => spare; spare => held
  !$acc end serial
  !$acc kernels
  current = current + 10
  !$acc end kernels
  !$acc end data
  if (any(current /= 12) .or. any(spare /= 1)) error stop 11
end
