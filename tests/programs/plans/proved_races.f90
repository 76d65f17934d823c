! Races that can be proved in Fortran's arrays give the serial answer.
module scratch
  implicit none
  type totals
    integer(8) :: mass = 0
  end type
contains
  subroutine columns(a, sums, work, total)
    integer, intent(inout) :: a(:,:), sums(:), work(:)
    type(totals), intent(inout) :: total
    integer :: column(size(a, 1)), i, j, step
    !$acc parallel loop collapse(2) ! test-launches: parallel serial (a first kernel loads the sum)
    do j = 1, size(a, 2)
      do i = 1, size(a, 1)
        sums(i) = sums(i) + a(i,j)
        total%mass = total%mass + a(i,j)
      end do
    end do
    !$acc parallel loop gang
    do j = 1, size(a, 2)
      do i = 1, size(a, 1)
        column(i) = a(i,j) + j
      end do
      do i = 1, size(a, 1)
        a(i,j) = column(size(a, 1) + 1 - i)
      end do
    end do
    !$acc parallel loop gang
    do j = 1, size(a, 2)
      do i = 1, size(a, 1)
        work(i) = 2 * a(i,j)
      end do
      do i = 1, size(a, 1)
        a(i,j) = work(i) + work(1)
      end do
    end do
    !$acc parallel
    do step = 2, size(a, 1)
      !$acc loop gang vector
      do j = 2, size(a, 2)
        a(step,j) = a(step,j) + mod(a(step-1,j-1), 7)
      end do
    end do
    !$acc end parallel
  end subroutine
end module

program main
  use scratch
  implicit none
  integer, parameter :: m = 12, n = 2500
  integer :: a(m,n), want(m,n), sums(m), work(m), i, j
  type(totals) :: total
  a = reshape([(mod(i * 17, 101), i = 1, m * n)], [m, n])
  want = a
  sums = 0
  call columns(a, sums, work, total)
  if (any(sums /= sum(want, 2)) .or. total%mass /= sum(want)) error stop 'sums'
  do j = 1, n
    want(:,j) = 2 * (want(m:1:-1,j) + j)
    if (j == n .and. any(work /= want(:,n))) error stop 'work'
    want(:,j) = want(:,j) + want(1,j)
  end do
  do i = 2, m
    want(i,2:) = want(i,2:) + mod(want(i-1,:n-1), 7)
  end do
  if (any(a /= want)) error stop 'a'
end program
