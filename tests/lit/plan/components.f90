! Components that routines reach are planned as plain arrays are, and so is an optional array.
!
! RUN: rm -rf %t && mkdir %t && cd %t
! RUN: gwfortran -acc=emu -c %s -Minfo=accel 2>&1 \
! RUN:   | FileCheck %s --implicit-check-not='run-time test' --implicit-check-not='copyin(s)'
module flow
  type field
    real, allocatable :: at(:)
  end type
  type state
    type(field) :: u(3), mass
  end type
contains
  pure real function total(s, i)
    class(state), intent(in) :: s
    integer, intent(in) :: i
    total = 0
    do k = 1, 3
      total = total + s%u(k)%at(i) * s%mass%at(i)
    end do
  end function

  ! CHECK-LABEL: through_routine:
  ! CHECK-DAG: Generating implicit copyin(s%u(...)%at(1:n))
  ! CHECK-DAG: Generating implicit copyin(s%mass%at(1:n))
  ! CHECK: [[@LINE+5]], Loop is parallelizable
  subroutine through_routine(s, y, n)
    type(state), intent(in) :: s
    real :: y(n)
    !$acc kernels
    do i = 1, n
      y(i) = total(s, i)
    end do
    !$acc end kernels
  end subroutine

  ! CHECK-LABEL: neighbours:
  ! CHECK-DAG: Generating implicit copyin(x(0:n+1))
  ! CHECK-DAG: Generating implicit copyout(y(1:n))
  subroutine neighbours(x, y, n)
    real :: x(0:n+1), y(n)
    !$acc kernels
    do i = 1, n
      ip = i + 1
      im = i - 1
      y(i) = x(ip) - x(im)
    end do
    !$acc end kernels
  end subroutine

  ! CHECK-LABEL: perhaps:
  ! CHECK-NOT: serial
  ! CHECK: [[@LINE+5]], Loop is parallelizable
  subroutine perhaps(x, y, n)
    real, optional :: x(:)
    real :: y(n)
    !$acc kernels
    do i = 1, n
      if (present(x)) y(i) = x(i)
    end do
    !$acc end kernels
  end subroutine
end module
