! Components that a construct reaches only through its routines, or by a short loop, are plain arrays.
module fields
  implicit none
  integer, parameter :: n = 300
  type field
    real, allocatable :: at(:)
  end type
  type state
    type(field) :: u(0:2)
    real, allocatable :: extra(:), made(:), scale
    real, pointer :: view(:) => null()
  end type
  type, extends(state) :: longer
    real, allocatable :: more(:)
  end type
  type, abstract :: action
  contains
    procedure(act), deferred :: on
  end type
  abstract interface
    subroutine act(this, i)
      import
      class(action), intent(in) :: this
      integer, intent(in) :: i
    end subroutine
  end interface
  type, extends(action) :: swapper
  contains
    procedure :: on => swap_shared
  end type
  type(state), target :: shared
contains
  subroutine fill(s)
    class(state), intent(out) :: s
    integer :: k
    do k = 0, 2
      allocate(s%u(k)%at(1-k:n), source=10.**k)
    end do
    s%scale = 2
  end subroutine

  pure real function total(s, i)
    type(state), intent(in) :: s
    integer, intent(in) :: i
    integer :: k
    total = 0
    do k = 0, 2
      total = total + (k + 1) * s%u(k)%at(i)
    end do
    total = total * s%scale
  end function

  pure real function rare(s, i, wanted)
    type(state), intent(in) :: s
    integer, intent(in) :: i
    logical, intent(in) :: wanted
    rare = s%u(0)%at(i)
    if (wanted) rare = s%extra(i) + s%view(i)
  end function

  pure real function viewed(s, i)
    type(state), intent(in) :: s
    integer, intent(in) :: i
    viewed = s%view(i) + size(s%view)
  end function

  pure real function own(s, i)
    type(state), intent(in) :: s
    integer, intent(in) :: i
    own = s%made(i)
  end function

  ! The pointer is a second name for `z`, which the construct would otherwise only copy out.
  subroutine aliased(s)
    type(state), intent(inout) :: s
    real, target :: z(n)
    integer :: i
    z = 5
    s%view => z
    !$acc parallel loop
    do i = 1, n
      z(i) = viewed(s, merge(i, 1, s%u(0)%at(i) > 0))
    end do
    if (any(z /= n + 5)) error stop 50
    nullify(s%view)
  end subroutine

  pure real function perhaps(k, i, s)
    integer, intent(in) :: k, i
    class(state), intent(in), optional :: s
    perhaps = 0
    if (present(s)) perhaps = s%u(k)%at(i)
  end function

  subroutine swap(s)
    type(state), intent(inout) :: s
    real, allocatable :: held(:)
    call move_alloc(s%u(0)%at, held)
    call move_alloc(s%u(2)%at, s%u(0)%at)
    call move_alloc(held, s%u(2)%at)
  end subroutine

  subroutine swap_shared(this, i)
    class(swapper), intent(in) :: this
    integer, intent(in) :: i
    if (i == 1) call swap(shared)
  end subroutine

  subroutine expect(s, wanted, code)
    type(state), intent(in) :: s
    real, intent(in) :: wanted
    integer, intent(in) :: code
    real :: y(n)
    integer :: i
    !$acc kernels
    do i = 1, n
      y(i) = total(s, i)
    end do
    !$acc end kernels
    if (any(y /= wanted)) error stop code
  end subroutine

  ! Here each iteration has another component, which only the device's copy of `s` can tell.
  subroutine expect_ends(s, wanted)
    type(state), intent(in) :: s
    real, intent(in) :: wanted(2)
    real :: y(n)
    integer :: i
    !$acc parallel loop
    do i = 1, n
      y(i) = s%u(2 * mod(i - 1, 2))%at(i)
    end do
    if (any(y(1::2) /= wanted(1)) .or. any(y(2::2) /= wanted(2))) error stop 31
  end subroutine

  subroutine written(s, t)
    type(state), intent(inout) :: s
    class(state), intent(in), optional :: t
    integer :: i, k
    !$acc kernels
    do i = 2, n - 1
      do k = 0, 2
        s%u(k)%at(i) = k + i
        if (present(t)) s%u(k)%at(i) = perhaps(2 - k, i - 1, t)
      end do
    end do
    !$acc end kernels
  end subroutine

  ! Neither the pointer that leads nowhere nor the absent array is ever used.
  subroutine guarded(s, wanted)
    type(state), intent(inout) :: s
    logical, intent(in) :: wanted(n)
    real, pointer :: gone(:)
    real :: y(n)
    integer :: i
    allocate(gone(50000000))
    s%view => gone
    deallocate(gone)
    !$acc parallel loop
    do i = 1, n
      y(i) = rare(s, i, wanted(i))
    end do
    if (any(y /= 1)) error stop 10
    allocate(s%extra(n))
    !$acc data copyin(s, s%u(0)%at, wanted) copyout(y)
    !$acc parallel loop default(present)
    do i = 1, n
      y(i) = 2 * rare(s, i, wanted(i))
    end do
    !$acc end data
    if (any(y /= 2)) error stop 11
    nullify(s%view)
  end subroutine

  subroutine changed_by_kernels(s)
    type(state), intent(inout), target :: s
    real :: y(n)
    integer :: i
    !$acc data copy(s, s%u(0)%at, s%u(1)%at, s%u(2)%at)
    !$acc serial
    call swap(s)
    s%view => s%u(1)%at(n:0:-1)
    !$acc end serial
    call expect(s, 246., 20)
    !$acc parallel loop
    do i = 1, n
      y(i) = viewed(s, i)
    end do
    if (any(y /= n + 11)) error stop 21
    !$acc serial
    call swap(s)
    allocate(s%view(n + 5))
    s%view = 3
    !$acc end serial
    !$acc parallel loop
    do i = 1, n
      y(i) = viewed(s, i)
    end do
    if (any(y /= n + 8)) error stop 22
    !$acc serial
    deallocate(s%view)
    allocate(s%made(n), source=4.)
    !$acc end serial
    !$acc parallel loop
    do i = 1, n
      y(i) = own(s, i)
    end do
    if (any(y /= 4)) error stop 23
    !$acc serial
    deallocate(s%made)
    !$acc end serial
    !$acc end data
  end subroutine

  subroutine changed_by_host(s)
    type(state), intent(inout) :: s
    integer :: pass
    !$acc enter data copyin(s, s%u(0)%at, s%u(1)%at, s%u(2)%at)
    do pass = 1, 4
      call swap(s)
      call expect(s, merge(246., 642., mod(pass, 2) == 1), 30)
      call expect_ends(s, merge([100., 1.], [1., 100.], mod(pass, 2) == 1))
    end do
    !$acc exit data delete(s%u(0)%at, s%u(1)%at, s%u(2)%at, s)
  end subroutine

  ! A loop of one iteration has no other to race with.
  subroutine changed_by_callee(s, change)
    type(state), intent(inout), target :: s
    class(action), intent(in) :: change
    real :: y(1)
    integer :: i
    !$acc data copy(shared, shared%u(0)%at, shared%u(1)%at, shared%u(2)%at)
    !$acc parallel loop ! test-launches: parallel one-gang (one iteration)
    do i = 1, 1
      call change%on(i)
      y(i) = total(s, i)
    end do
    !$acc end data
    if (y(1) /= 246) error stop 40
  end subroutine
end module

program components_in_routines
  use fields
  implicit none
  type(state) :: a
  type(longer) :: b
  integer :: k
  call fill(a)
  call fill(b)
  call expect(a, 642., 1)
  call guarded(a, spread(.false., 1, n))
  call aliased(a)
  call changed_by_kernels(a)
  call changed_by_host(a)
  call fill(shared)
  call changed_by_callee(shared, swapper())
  call written(a)
  if (any([(a%u(k)%at(7), a%u(k)%at(1), k = 0, 2)] /= [7, 1, 8, 10, 9, 100])) error stop 2
  call written(a, b)
  if (any([(a%u(k)%at(7), a%u(k)%at(n), k = 0, 2)] /= [100, 1, 10, 10, 1, 100])) error stop 3
end program
