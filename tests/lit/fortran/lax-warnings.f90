! RUN: gwfortran -acc=emu -c %s -o %t.o 2>&1 | FileCheck %s
subroutine lax(a, k, yes)
  use iso_c_binding
  type(c_ptr) :: address
  real :: a(3)
  logical :: yes
  ! CHECK-DAG: :[[@LINE+1]]: warning: 'k' is an integer, and is taken as true when it is odd
  if (k) a = 0
  ! CHECK-DAG: :[[@LINE+1]]: warning: these are logicals, and are compared as by .eqv.
  if (yes == .true.) a = 1
  ! CHECK-DAG: :[[@LINE+1]]: warning: 'tolerence' is read but never set, and is taken as zero
  a = a + tolerence
  ! CHECK-DAG: :[[@LINE+1]]: warning: c_loc needs a target, and 'a' is taken as one
  address = c_loc(a(2))
  write (10, asynchronous='yes') c_int
  !$acc data copy(a)
  ! CHECK-DAG: :[[@LINE+1]]: warning: the standard lets no branch leave a data region
  if (yes) return
  ! CHECK-DAG: :[[@LINE+1]]: warning: no DO loop follows this directive
  !$acc parallel loop
  a = 2
  !$acc end data
end
