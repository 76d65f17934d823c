! Allocatable and pointer components are found or copied as plain arrays are.
module fields
  implicit none
  type :: tile
    real, allocatable :: u(:, :), v(:, :)
    real, pointer :: weight(:) => null()
    integer :: n = 0
  end type
  type :: mesh
    type(tile), allocatable :: tiles(:)
  end type
contains
  subroutine advance(this, other)
    class(tile), intent(inout) :: this
    type(tile), optional :: other
    integer :: i, j
    !$acc parallel loop collapse(2)
    do j = 1, this%n
      do i = 1, this%n
        this%u(i, j) = this%u(i, j) + this%weight(i - 1)*j
        if (present(other)) this%u(i, j) = this%u(i, j) + other%v(i, j)
      end do
    end do
  end subroutine

  ! The two may be one tile, and the second need not exist unless it is used.
  subroutine shift(whole, to, from, used)
    type(mesh) :: whole
    integer :: to, from, j
    logical :: used
    !$acc kernels
    do j = 2, 5 ! test-launches: parallel serial-fallback (the two tiles may be one)
      whole%tiles(to)%v(1, j) = 0
      if (used) whole%tiles(to)%v(1, j) = whole%tiles(from)%v(1, j - 1) + 1
    end do
    !$acc end kernels
  end subroutine
end module

program components_as_variables
  use fields
  implicit none
  type(tile) :: t
  type(mesh) :: m
  real, target :: weights(0:4) = [1, 2, 3, 4, 5]
  integer :: i
  allocate (t%u(5, 5), t%v(5, 5), source=1.0)
  t%weight => weights
  t%n = 5
  call advance(t)
  if (t%u(2, 3) /= 7) error stop 1
  !$acc kernels
  t%v = t%v + 2*t%u
  !$acc end kernels
  if (t%v(2, 3) /= 15) error stop 2

  !$acc parallel loop copy(t%u(:, 2:2)) default(none)
  do i = 1, 5
    t%u(i, 2) = -i
  end do
  if (t%u(4, 2) /= -4 .or. t%u(2, 3) /= 7) error stop 3

  !$acc data copy(t, t%v)
  !$acc kernels default(none) present(t) ! test-launches: serial (no loop)
  t%v(1, 1) = t%n
  !$acc end kernels
  !$acc end data
  if (t%v(1, 1) /= 5) error stop 8

  m%tiles = [t, t]
  call advance(t, m%tiles(1))
  if (t%u(2, 3) /= 28) error stop 4
  m%tiles(1)%v = 10
  m%tiles(2)%v = 20
  call shift(m, 2, 1, .true.)
  if (any(m%tiles(2)%v(1, :) /= [20, 11, 11, 11, 11])) error stop 5
  call shift(m, 1, 1, .true.)
  if (any(m%tiles(1)%v(1, :) /= [10, 11, 12, 13, 14])) error stop 6
  call shift(m, 1, 100000000, .false.)
  if (any(m%tiles(1)%v(1, :) /= [10, 0, 0, 0, 0])) error stop 7
end program
