! Two parts of one array are on the device, each by itself, and a construct uses one of them.
program sections
  implicit none
  integer :: i, a(100), expected(100), place(11)
  integer, allocatable :: b(:, :)
  allocate(b(4, 0:9))
  a = 0
  b = 0
  place = [(61 - i, i = 1, 11)]
  !$acc enter data copyin(a(1:10), b(:, 0:1))
  !$acc enter data copyin(a(50:60))
  !$acc parallel loop
  do i = 50, 60
    a(i) = a(i) + 1
  end do
  !$acc data present(a(50:60)) copy(b(:, 5:6))
  !$acc parallel loop
  do i = 1, 11
    a(place(i)) = a(place(i)) + 2
    if (i <= 4) b(i, place(i) / 10) = i
  end do
  !$acc end data
  !$acc data present(a(1:10))
  !$acc parallel loop
  do i = 1, 10
    a(place(i) - 50) = 4
  end do
  !$acc data present(a(50:60))
  !$acc parallel loop
  do i = 1, 10
    a(i) = a(i) + 8
  end do
  !$acc end data
  !$acc end data
  !$acc exit data copyout(a(1:10), a(50:60), b(:, 0:1))
  expected = 0
  expected(1:10) = 12
  expected(50:60) = 3
  if (any(a /= expected)) stop 1
  if (b(1, 6) /= 1 .or. any(b(:, 5) /= [0, 2, 3, 4]) .or. sum(b) /= 10) stop 2
end program
