! What Flang would leave to its library: strings, constructors, derived types, the model of reals.
module things
  implicit none
  type :: point
    real :: x = 1, y = 2
  end type
  type :: body
    type(point) :: at(2)
    character(4) :: name = 'none'
    real, pointer :: mass => null()
  end type
contains
  ! It has no directive.
  subroutine everything(i, text, reals, made)
    integer, intent(in) :: i
    character(8), intent(out) :: text
    real(8), intent(out) :: reals(14)
    type(body), intent(out) :: made
    type(body) :: bodies(3)
    real(8), allocatable :: grown(:), copy(:)
    real(8), target :: x(2)
    real(8), pointer :: p
    integer :: k, status
    x = i*0.3d0
    text = adjustr(achar(48 + i)//repeat('ab', mod(i, 3))//' ')
    text(1:3) = adjustl(text(1:3))
    bodies(2)%at(1)%y = i
    bodies(2:3) = bodies(1:2)
    made = bodies(3)
    grown = [x, (x(1)*k, k=1, i)]
    allocate (copy, source=grown, stat=status)
    p => x(2)
    reals = [fraction(p), spacing(p), rrspacing(p), scale(p, i), set_exponent(p, i), &
             nearest(p, 1.0), erfc_scaled(4*p), dble(exponent(p) + status), sum(copy), &
             merge(1d0, 0d0, associated(p, x(2)) .and. .not. associated(p, x(1))), &
             unpack(pack(grown, grown > 0), [.true., .false.], -1d0), &
             sum(reshape(grown, [2, 2], [7d0], [2, 1]), 1)]
  end subroutine
end module

program library_on_the_device
  use things
  implicit none
  integer, parameter :: n = 6
  character(8) :: texts(n), text
  real(8) :: reals(14, n), wanted(14)
  type(body) :: bodies(n), made
  integer :: i
  !$acc parallel loop
  do i = 1, n
    call everything(i, texts(i), reals(:, i), bodies(i))
  end do
  do i = 1, n
    call everything(i, text, wanted, made)
    if (text /= texts(i)) error stop 1
    if (any(abs(wanted - reals(:, i)) > 1d-12*abs(wanted))) error stop 2
    if (any([bodies(i)%at%x, bodies(i)%at%y] /= [1, 1, i, 2])) error stop 3
    if (bodies(i)%name /= 'none' .or. associated(bodies(i)%mass)) error stop 4
  end do
end program
