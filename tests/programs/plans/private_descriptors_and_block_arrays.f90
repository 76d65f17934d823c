! Assumed-shape arrays can be private or reduced on a loop, and a BLOCK's array keeps its values
! from one iteration, or one run of a vector loop, to the next.
module work
  implicit none
contains
  subroutine tally(counts, scratch, out)
    integer :: counts(:), scratch(:), out(:), i, k
    !$acc parallel loop reduction(+:counts)
    do i = 1, 600
      counts(mod(i, 3) + 1) = counts(mod(i, 3) + 1) + 1
    end do
    !$acc parallel loop private(scratch)
    do i = 1, size(out)
      do k = 1, size(scratch)
        scratch(k) = i + k
      end do
      out(i) = sum(scratch)
    end do
  end subroutine
end module

program private_descriptors_and_block_arrays
  use work
  implicit none
  integer :: counts(3) = 0, scratch(4), out(300), grid(100, 5), i, j, pass
  call tally(counts, scratch, out)
  if (any(counts /= 200) .or. out(7) /= 38) error stop 1

  !$acc kernels
  block
    integer :: seen(2)
    do i = 1, 300 ! test-launches: parallel serial (seen is carried)
      if (i <= 2) seen(mod(i, 2) + 1) = 0
      seen(mod(i, 2) + 1) = seen(mod(i, 2) + 1) + 1
      out(i) = seen(mod(i, 2) + 1)
    end do
  end block
  !$acc end kernels
  if (out(300) /= 150) error stop 2

  !$acc parallel loop gang
  do j = 1, 5
    block
      integer :: row(100)
      do pass = 1, 3
        !$acc loop vector
        do i = pass, 100
          if (pass == 1) row(i) = j
          row(i) = row(i) + i
          grid(i, j) = row(i)
        end do
      end do
    end block
  end do
  if (grid(50, 4) /= 154) error stop 3
end program
