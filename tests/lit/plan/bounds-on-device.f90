! RUN: gwfortran -acc=emu -Minfo=accel %s -o %t 2>&1 | FileCheck %s
! RUN: env GANGWAY_ACC_NOTIFY=1 %t 2>&1 | FileCheck %s --check-prefix=LAUNCH

! The host reads the bounds, and shapes the grid as for any others.
! CHECK-LABEL: waits:
! CHECK: loop gang, vector ! blockidx%y threadidx%y
! CHECK-NEXT: loop gang, vector ! blockidx%x threadidx%x
! LAUNCH: function=waits {{.*}} grid={{[0-9]+}}x{{[0-9][0-9]+}}
subroutine waits(n, a)
  integer :: n(2), a(512,512), i, j
  !$acc parallel loop collapse(2) present(n, a)
  do j = 1, n(2)
    do i = 1, n(1)
      a(i,j) = i
    end do
  end do
end subroutine

! It does not wait for them here, so one axis numbers all the iterations.
! CHECK-LABEL: queues:
! CHECK: loop gang, vector collapse(2) ! blockidx%x threadidx%x
! CHECK-NEXT: ! collapsed
! LAUNCH: function=queues {{.*}} grid={{[0-9][0-9]+}} block=256
subroutine queues(n, a)
  integer :: n(2), a(512,512), i, j
  !$acc parallel loop collapse(2) present(n, a) async
  do j = 1, n(2)
    do i = 1, n(1)
      a(i,j) = a(i,j) + j
    end do
  end do
  !$acc wait
end subroutine

program main
  integer, save :: n(2) = 512, a(512,512)
  !$acc data copyin(n) copyout(a)
  n = 0
  call waits(n, a)
  call queues(n, a)
  !$acc end data
  if (a(512,511) /= 1023) error stop
end program
