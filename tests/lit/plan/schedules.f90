! RUN: gwfortran -acc=emu,multicore -Minfo -c %s -o %t.o 2>&1 | FileCheck %s --match-full-lines

! CHECK-LABEL: smooth:
! CHECK-DAG: {{.*}}Generating implicit copyin(u(:,:)) [if not already present]
! CHECK-DAG: {{.*}}Generating implicit copyout(v(:,:)) [if not already present]
! CHECK: Generating emulator code
! CHECK-NEXT: [[#@LINE+11]], !$acc loop gang, vector ! blockidx%y threadidx%y 4 at a time
! CHECK-NEXT: Generating implicit reduction(max:change)
! CHECK-NEXT: [[#@LINE+10]], !$acc loop gang, vector ! blockidx%x threadidx%x
! CHECK-NEXT: Generating Multicore code
! CHECK-NEXT: [[#@LINE+7]], !$acc loop gang
! CHECK-NEXT: Generating implicit reduction(max:change)
! CHECK-NEXT: [[#@LINE+6]], !$acc loop vector
subroutine smooth(u, v, change)
  real :: u(:,:), v(:,:), change
  integer :: i, j
  !$acc kernels
  do j = 2, size(u, 2)
    do i = 1, size(u, 1)
      v(i,j) = (u(i,j) + u(i,j-1)) / 2
      change = max(change, abs(v(i,j) - u(i,j)))
    end do
  end do
  !$acc end kernels
end subroutine
