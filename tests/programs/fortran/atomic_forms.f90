! Each form of ATOMIC finds its variable, in subscripts, components and allocatables.
program atomic_forms
  implicit none
  integer :: j
  integer, parameter :: n = 200
  type counters
    real(8) :: mass
    integer :: peak
  end type
  type(counters) :: c
  integer, allocatable :: next
  integer :: bins(0:4), before(n), after(n), swapped(n), last, seen(n), i
  logical :: parity
  c = counters(0, 0)
  next = 0
  bins = 0
  last = 0
  parity = .false.
  !$acc parallel loop copy(c, next, bins, last, parity) copyout(before, after, swapped, seen)
  do i = 1, n
    !$acc atomic
    bins(mod(i, 5)) = i + bins(mod(i, 5))
    !$acc atomic update
    c%mass = c%mass + 0.5
    !$acc atomic update
    c%peak = max(3, c%peak, i)
    !$acc atomic update
    parity = parity .neqv. i <= 7
    !$acc atomic capture
    before(i) = next
    next = next + 1
    !$acc end atomic
    !$acc atomic capture
    next = next + 1
    after(i) = next
    !$acc end atomic
    !$acc atomic capture
    swapped(i) = last
    last = i
    !$acc end atomic
    !$acc atomic read
    seen(i) = next
  end do
  if (bins(0) /= 4100 .or. sum(bins) /= n*(n + 1)/2) error stop 1
  if (c%mass /= n/2 .or. c%peak /= n .or. .not. parity .or. next /= 2*n) error stop 2
  if (sum(before) + sum(after - 1) /= n*(2*n - 1)) error stop 3
  if (sum(swapped) + last /= n*(n + 1)/2 .or. any(seen < after)) error stop 4

  ! A loop with no directive keeps the order of its atomic operations.
  bins = 0
  !$acc parallel loop
  do i = 0, 1
    do j = 1, n/2
      !$acc atomic capture
      bins(i) = bins(i) + 1
      seen(j + i*(n/2)) = bins(i)
      !$acc end atomic
    end do
  end do
  if (any(seen(:n/2) /= [(j, j=1, n/2)])) error stop 5
end program

! test-differs: 19
