! DATA for large arrays of any type builds, and leaves the other elements zero. Time in the square
! of their lengths would run into the guard against hangs.
! RUN: gwfortran %s -o %t && %t | FileCheck %s
block data
  common /c/ x(2000, 1000), k(1000000), z(5)
  data x(2, 3) /4/, x(2000, 1000) /5/, k(7), k(8) /2*3/
  data z /2*-0.0, 2*0.0, 1.0/
end block data

subroutine other_types
  type pair
    sequence
    integer :: numbers(2)
    logical :: flag
  end type
  complex :: c(200000)
  logical :: l(500, 400)
  character(2) :: names(200000)
  type(pair) :: pairs(20000)
  common /others/ half(400000), c, l
  data (half(i), i = 1, 200000) /200000*1.5/, c(7) /(1, 2)/, l(3, 2) /.true./
  data names /199999*' ', 'z'/, pairs(9) /pair([6, 7], .true.)/
  print '(3f9.1)', sum(half), half(200000:200001)
  print '(2f4.1, 3i2)', c(7), count(c /= 0), findloc(l, .true., back=.true.)
  print '(i6, 1x, a, 3i2)', count(names == ' '), names(200000), pairs(9)%numbers, count(pairs%flag)
end subroutine

program main
  common /c/ x(2000, 1000), k(1000000), z(5)
  ! CHECK: 4.0 5.0 9.0 2
  print '(3f4.1, i2)', x(2, 3), x(2000, 1000), sum(x), count(x /= 0)
  ! CHECK: 3 3 6
  print '(3i2)', k(7:8), sum(k)
  ! CHECK: -1.0 -1.0 1.0 1.0 1.0
  print '(5f5.1)', sign(1.0, z)
  ! CHECK: 300000.0 1.5 0.0
  ! CHECK: 1.0 2.0 1 3 2
  ! CHECK: 199999 z 6 7 1
  call other_types
end program
