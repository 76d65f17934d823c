! The PGI Accelerator directives, which came before OpenACC, and the modifiers that came after 3.3.
module weights
  implicit none
  real, allocatable :: w(:)
  !$acc mirror(w)
contains
  subroutine add(a)
    real :: a(:)
    !$acc reflected(a)
    !$acc region
    a = a + w
    !$acc end region
  end subroutine
end module

program accelerator_directives
  use weights
  use accel_lib
  implicit none
  integer :: acc_get_num_devices
  real :: a(5), t(5), b(5)
  integer :: i
  if (acc_get_num_devices(acc_device_nvidia) < 1) error stop 1
  allocate (w(5), source=2.0)
  !$acc updatein(w)
  t = -1
  b = 0
  !$acc data region copyout(a), local(t) copyin(b)
  !$acc region
  !$acc do parallel(2), vector(32) unroll(2) kernel
  do i = 1, 5
    t(i) = i
  end do
  !$acc do host
  do i = 1, 5 ! test-launches: serial ('do host' asks for it)
    a(i) = t(i)
  end do
  !$acc end region
  call add(a)
  b = 10
  !$acc region do update device(b) updateout(a) device_type(tesla) vector(64)
  do i = 1, 5
    a(i) = a(i) + b(i)
  end do
  if (any(a /= [13, 14, 15, 16, 17])) error stop 2
  b = 20
  !$acc kernels copy(always: b) create(capture, zero: t)
  b = b + 1
  !$acc end kernels
  if (any(b /= 21)) error stop 3
  b = 30
  !$acc kernels copy(alwaysout: b)
  b = b + 1
  !$acc end kernels
  if (any(b /= 22)) error stop 4
  !$acc end data region
  if (any(t /= -1)) error stop 5
end program

! test-warns: 53 57
! test-differs: 52
