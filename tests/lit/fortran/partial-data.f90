! DATA for a few elements of a large common block builds, and leaves the others zero.
! RUN: gwfortran %s -o %t && %t | FileCheck %s
block data
  common /c/ x(2000, 1000), k(1000000), z(5)
  data x(2, 3) /4/, x(2000, 1000) /5/, k(7), k(8) /2*3/
  data z /2*-0.0, 2*0.0, 1.0/
end block data

program main
  common /c/ x(2000, 1000), k(1000000), z(5)
  ! CHECK: 4.0 5.0 9.0 2
  print '(3f4.1, i2)', x(2, 3), x(2000, 1000), sum(x), count(x /= 0)
  ! CHECK: 3 3 6
  print '(3i2)', k(7:8), sum(k)
  ! CHECK: -1.0 -1.0 1.0 1.0 1.0
  print '(5f5.1)', sign(1.0, z)
end program
