! An assignment in a region cannot allocate its left side anew, and says so.
! RUN: gwfortran -acc=emu %s -o %t.emu && %t.emu | FileCheck %s --check-prefix=FITS
! RUN: not --crash %t.emu 1 2>&1 | FileCheck %s --check-prefix=WHOLE
! RUN: not %t.emu 1 2 2>&1 | FileCheck %s --check-prefix=SECTION
! RUN: gwfortran -acc=multicore %s -o %t.cpu
! RUN: not --crash %t.cpu 1 2>&1 | FileCheck %s --check-prefix=WHOLE
! RUN: not --crash %t.cpu 1 2 2>&1 | FileCheck %s --check-prefix=SECTION
integer, allocatable :: a(:), b(:), c(:)
n = command_argument_count()
allocate(a(merge(3, 10, n == 1)), b(10), c(4))
b = 2
m = merge(5, 4, n == 2)
!$acc kernels
! WHOLE: reallocation.f90:[[@LINE+1]]{{.*}} 'a' is not allocated with the shape
a = 2*b
! SECTION: reallocation.f90:[[@LINE+1]]{{.*}} 'c' is not allocated with the shape
c = a(1:m)
!$acc end kernels
! FITS: 40 16
print '(i0, 1x, i0)', sum(a), sum(c)
end
