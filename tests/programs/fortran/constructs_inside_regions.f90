! Regions hold BLOCK, ASSOCIATE, SELECT CASE, EXIT, DO WHILE, DO CONCURRENT and internal calls.
subroutine work(a, n, bias)
  implicit none
  integer, intent(in) :: n, bias
  integer, intent(out) :: a(n, 4)
  type tally
    integer :: hits
  end type
  type(tally) :: t
  integer :: i, k, total
  t%hits = 0
  total = 0
  associate (column => a(:, 2))
    !$acc parallel loop copyout(a) reduction(+:t%hits) ! test-launches: parallel-fallback serial-fallback (column is a part of a)
    do i = 1, n
      block
        integer :: digits(3), left
        digits = [mod(i, 10), mod(i/10, 10), i/100]
        left = i
        !$acc loop seq
        do while (left > 9)
          left = left/2
        end do
        a(i, 1) = sum(digits) + 100*left
      end block
      search: do k = 1, n
        if (k*k >= i) exit search
      end do search
      column(i) = k
      select case (mod(i, 3))
      case (0)
        a(i, 3) = shifted(i)
        t%hits = t%hits + 1
      case default
        a(i, 3) = 0
      end select
      a(i, 4) = 0
    end do
  end associate
  !$acc kernels
  do concurrent (i = 1:n, mod(i, 2) == 0) local(k) reduce(+:total)
    k = 2*i
    a(i, 4) = k
    total = total + k
  end do
  !$acc end kernels
  if (t%hits /= n/3 .or. total /= sum(a(:, 4))) error stop 1
contains
  integer function shifted(value)
    integer, intent(in) :: value
    shifted = value + bias
  end function
end subroutine

program constructs_inside_regions
  implicit none
  integer, parameter :: n = 150
  integer :: a(n, 4), i, left
  call work(a, n, 1000)
  do i = 1, n
    left = i
    do while (left > 9)
      left = left/2
    end do
    if (a(i, 1) /= mod(i, 10) + mod(i/10, 10) + i/100 + 100*left) error stop 2
    if (a(i, 2) /= ceiling(sqrt(real(i)))) error stop 3
    if (a(i, 3) /= merge(i + 1000, 0, mod(i, 3) == 0)) error stop 4
    if (a(i, 4) /= merge(2*i, 0, mod(i, 2) == 0)) error stop 5
  end do
end program
