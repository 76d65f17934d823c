! RUN: gwfortran -acc=emu %s -o %t 2>&1 | FileCheck %s --check-prefix=STANDARD
! RUN: %t | FileCheck %s --check-prefix=ONE
! RUN: gwfortran -acc=emu,legacy %s -o %t 2>&1 | FileCheck %s --check-prefix=VENDOR
! RUN: %t | FileCheck %s --check-prefix=ALL
integer :: a(5)
a = 1
!$acc enter data copyin(a)
a = 0
! STANDARD: :[[@LINE+2]]: warning: in 'a(3)', a subscript with no colon is read as one element
! VENDOR: :[[@LINE+1]]: warning: in 'a(3)', a subscript with no colon is read as an upper bound
!$acc update self(a(3))
! ONE: 00100 202506
! ALL: 11100 202506
print '(5i1, i7)', a, _OPENACC
end
