! Results that stay on the device between constructs, in each kind of variable.
! test-warns: 65 69
module state
  implicit none
  real(8) :: total, scale, kept
  real(8), target :: aimed
end module

program main
  use state
  implicit none
  integer, parameter :: n = 300
  real(8) :: x(n), last
  real(8), pointer :: arrow
  integer :: i
  x = 1
  !$acc data copy(x)
  call in_a_module()
  if (total /= n .or. scale /= 2) error stop 1
  call in_dummies(x, last, 7d0, .false.)
  if (last /= 2 * n) error stop 2
  call with_a_copy()
  call through_a_pointer()
  !$acc end data
  if (any(x /= 2 + 7 + (5 + 9 * n) + 5 + 1)) error stop 3
contains
  subroutine in_a_module()
    total = 0
    !$acc parallel loop reduction(+:total)
    do i = 1, n
      total = total + x(i)
    end do
    scale = 2 * n / total
    !$acc parallel loop
    do i = 1, n
      x(i) = x(i) * scale
    end do
  end subroutine

  ! `bound` is a constant that is never stored to.
  subroutine in_dummies(y, sum, bound, raises)
    real(8) :: y(n), sum, bound
    logical, value :: raises
    integer :: j
    sum = 0
    !$acc parallel loop reduction(+:sum) reduction(max:bound) present(y)
    do j = 1, n
      sum = sum + y(j)
      if (raises) bound = max(bound, y(j))
    end do
    !$acc parallel loop present(y)
    do j = 1, n
      y(j) = y(j) + bound
    end do
  end subroutine

  ! The sum goes to the copy on the device, which `kernels` reads. The host keeps its own value.
  subroutine with_a_copy()
    kept = 5
    !$acc enter data copyin(kept)
    !$acc parallel loop reduction(+:kept)
    do i = 1, n
      kept = kept + x(i)
    end do
    scale = kept
    !$acc kernels
    x = x + kept + scale
    !$acc end kernels
    if (kept /= 5) error stop 4
    !$acc exit data copyout(kept)
    if (kept /= 5 + 9 * n) error stop 5
  end subroutine

  subroutine through_a_pointer()
    arrow => aimed
    aimed = 0
    !$acc parallel loop reduction(+:aimed)
    do i = 1, n
      if (x(i) > 0) aimed = aimed + 1
    end do
    scale = arrow / n
    !$acc parallel loop
    do i = 1, n
      x(i) = x(i) + scale
    end do
  end subroutine
end program
