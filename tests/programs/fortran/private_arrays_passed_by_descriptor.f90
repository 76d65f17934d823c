! A private or reduced array with lower bounds reaches a routine through each iteration's own descriptor.
module columns
  implicit none
contains
  integer function second(t)
    !$acc routine seq
    integer :: t(0:)
    second = t(1)
  end function

  ! It cannot be inlined, so its descriptor stays in memory.
  recursive integer function total(t, last) result(sum)
    !$acc routine seq
    integer :: t(0:)
    integer, value :: last
    sum = t(last)
    if (last > 0) sum = sum + total(t, last - 1)
  end function

  subroutine count_in(t, k)
    !$acc routine seq
    integer :: t(0:), k
    t(k) = t(k) + 1
  end subroutine

  subroutine run(a, n)
    integer :: n, a(40, 9), fixed(0:2), sized(-1:n), counts(0:2), i, j, k
    !$acc parallel loop collapse(2) private(fixed) copyout(a)
    do j = 1, 9
      do i = 1, 40
        do k = 0, 2
          fixed(k) = i + k * j
        end do
        a(i, j) = second(fixed)
      end do
    end do
    !$acc parallel loop collapse(2) private(fixed, sized) copy(a)
    do j = 1, 9
      do i = 1, 40
        fixed = i
        sized = j
        a(i, j) = a(i, j) + total(fixed, 2) + total(sized, n + 1)
      end do
    end do
    counts = 5
    !$acc parallel loop reduction(+:counts)
    do i = 1, 300
      call count_in(counts, mod(i, 3))
    end do
    if (any(counts /= 105)) error stop 1
  end subroutine
end module

program main
  use columns
  implicit none
  integer :: a(40, 9), i, j
  call run(a, 3)
  do j = 1, 9
    if (any(a(:, j) /= [(4 * i + 6 * j, i = 1, 40)])) error stop 2
  end do
end program
