! One loop may run through many rows. The bounds that are reported stay within the array's.
! RUN: gwfortran -acc=emu -Minfo=accel -c %s -o %t.o 2>&1 | FileCheck %s
subroutine faces(a, b, c, d)
  real(8) :: a(64, 64, 64), b(0:9, 2:11, 8), c(64, 64, 64), d(10, 10, 10)
  ! CHECK-DAG: (a(1:64,1:64,1:64))
  ! CHECK-DAG: (b(0:9,3:7,2:2))
  ! CHECK-DAG: (c(1:64,1:64,2:5))
  ! CHECK-DAG: (d(:,:,:))
  !$acc kernels
  a(1, :, :) = 0
  a(:, :, 1) = 0
  b(:, 3:7, 2) = 0
  c(:, :, 2:5) = 0
  do i = 3, 25
    d(i, 2, 1) = 1
  end do
  !$acc end kernels
end
