! Only the elements of a strided section are present. Sections in each other's gaps come and go
! by themselves, and one kernel can use them together.
! test-warns: 91
module rows
  use openacc
  implicit none
  type holder
    real, pointer :: row(:)
  end type
contains
  subroutine put(x)
    real :: x(:)
    !$acc enter data copyin(x)
  end subroutine

  subroutine get(x)
    real :: x(:)
    !$acc exit data copyout(x)
  end subroutine

  subroutine push(x, v)
    real :: x(:), v(:)
    !$acc kernels present(x, v)
    x = x + v
    !$acc end kernels
  end subroutine

  subroutine advance(rho, mom)
    real :: rho(:), mom(:)
    integer :: i
    !$acc data copy(rho)
    !$acc parallel loop copy(mom)
    do i = 1, size(mom)
      mom(i) = mom(i) + rho(i) + rho(i + 1)
    end do
    !$acc parallel loop
    do i = 1, size(mom)
      mom(i) = mom(i) + rho(i)
    end do
    !$acc end data
  end subroutine

  subroutine entered_separately()
    real :: q(3, 20)
    q = spread([1, 5, 9], 2, 20)
    call put(q(2, :))
    if (acc_is_present(q(1, 2:)) .or. .not. acc_is_present(q(2, 3:9))) error stop 1
    call put(q(1, :))
    q(3, :) = 10
    call push(q(1, :), q(2, :))
    call get(q(1, :))
    if (acc_is_present(q(1, 2:)) .or. .not. acc_is_present(q(2, :))) error stop 2
    call get(q(2, :))
    if (any(q /= spread([6, 5, 10], 2, 20)) .or. acc_bytesalloc() /= 0) error stop 3
  end subroutine

  subroutine nested()
    real :: q(2, 21)
    integer :: i
    q = spread([1, 5], 2, 21)
    call advance(q(1, :), q(2, 1:20))
    if (any(q(2, :20) /= 8) .or. q(2, 21) /= 5) error stop 4
    !$acc data copyin(q(1, :))
    !$acc parallel loop
    do i = 1, 20
      q(2, i) = q(2, i) + q(1, i)
    end do
    !$acc end data
    if (any(q(2, :20) /= 9)) error stop 5
  end subroutine

  ! The last section joins two allocations, one of which a pointer leads into and a region holds.
  subroutine joined()
    real, target :: a(8, 60)
    type(holder) :: h
    integer :: i, j
    a = 1
    h%row => a(2, 1:3)
    !$acc enter data copyin(a(1:4, 1:3)) copyin(h) attach(h%row)
    !$acc data copy(a(1:4, 50))
    !$acc enter data copyin(a(5:8, :))
    !$acc parallel loop present(a(5:8, :), h) ! test-launches: parallel-fallback (h%row is a part of a)
    do j = 1, 60
      do i = 5, 8
        a(i, j) = a(i, j) + j
      end do
      if (j == 50) a(1:4, j) = -1
      if (j <= 3) h%row(j) = h%row(j) + 6
    end do
    !$acc end data
    if (any(a(1:4, 50) /= -1) .or. any(a(5:8, :) /= 1)) error stop 6
    !$acc exit data detach(h%row) delete(h) copyout(a(5:8, :), a(1:4, 1:3))
    if (any(a(5:8, :) /= spread([(j + 1, j=1, 60)], 1, 4)) .or. any(a(2, 1:3) /= 7)) error stop 7
    if (count(a(1:4, :) /= 1) /= 7 .or. acc_bytesalloc() /= 0) error stop 8
  end subroutine

  subroutine interior()
    real :: a(10, 10)
    a = 1
    !$acc data copy(a(2:9, :))
    !$acc kernels present(a(:, 2:9))
    a(2:9, 2:9) = 2
    !$acc end kernels
    !$acc update self(a(:, 2:9))
    if (sum(a) /= 164) error stop 9
    a(1, :) = 3
    !$acc update device(a)
    !$acc kernels copyout(zero: a(10, :)) ! test-launches: serial (no loop)
    a(10, 1) = 4
    !$acc end kernels
    !$acc end data
    if (any(a(1, :) /= 3) .or. sum(a(2:9, :)) /= 144 .or. sum(a(10, :)) /= 4) error stop 10
  end subroutine
end module

program main
  use rows
  call entered_separately()
  call nested()
  call joined()
  call interior()
end program
