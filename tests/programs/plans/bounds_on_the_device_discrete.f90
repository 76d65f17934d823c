! Loops take their bounds from the device's copy of an array or a structure, where the host's differs.
program main
  implicit none
  type grid
    real :: spacing = 1
    integer :: nx = 0, ny = 0
  end type
  integer, parameter :: most = 24
  type(grid) :: g
  integer :: n(3), a(most,most,most), want(most,most,most), i, j, k, total
  a = 0
  n = 0
  total = 0
  !$acc data copy(a) create(n, g)
  !$acc serial
  n = [20, 3, 7]
  g%nx = 5
  g%ny = 23
  !$acc end serial
  !$acc parallel loop collapse(3)
  do k = 1, n(3)
    do j = 1, n(2)
      do i = 1, n(1)
        a(i,j,k) = a(i,j,k) + i + 100 * j
      end do
    end do
  end do
  ! The host does not wait to read these, and the loop that walks memory is the outer one.
  !$acc parallel loop collapse(3) async
  do i = 2, g%ny
    do k = 1, g%nx
      do j = 1, n(3)
        a(i,j,k) = a(i,j,k) + 7 * k - j
      end do
    end do
  end do
  !$acc wait
  !$acc kernels
  n(2) = n(2) + 1 ! test-launches: serial (code before the loop)
  do j = 1, n(2) ! test-launches: parallel
    do i = j, n(1)
      total = total + i
    end do
  end do
  do j = 1, n(2)
    do i = 1, n(1)
      total = total + j
    end do
  end do
  !$acc end kernels
  !$acc end data
  want = 0
  do concurrent (i = 1:20, j = 1:3, k = 1:7)
    want(i,j,k) = i + 100 * j
  end do
  do concurrent (i = 2:23, j = 1:7, k = 1:5)
    want(i,j,k) = want(i,j,k) + 7 * k - j
  end do
  if (any(a /= want)) error stop 'a'
  if (total /= sum([(210 - j * (j - 1) / 2 + 20 * j, j = 1, 4)])) error stop 'total'
end program
! The host's own bounds are 0 in the first nest.  test-differs: 20
