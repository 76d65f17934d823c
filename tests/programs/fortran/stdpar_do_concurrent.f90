! DO CONCURRENT with no directive, with each kind of locality.
! test-flags: -stdpar -gpu=mem:separate
module rows
  implicit none
contains
  ! Device code calls it, so its own loop is no kernel.
  pure real function norm(row)
    real, intent(in) :: row(:)
    real :: squares(size(row))
    integer :: k
    do concurrent (k=1:size(row))
      squares(k) = row(k)**2
    end do
    norm = sum(squares)
  end function
end module

program stdpar_do_concurrent
  use rows
  implicit none
  integer, parameter :: n = 300, m = 7
  real, allocatable :: a(:, :)
  real :: b(n), t, offset, pair(2), scratch(2), total, top
  integer :: i, j
  logical :: found
  allocate (a(n, m), source=0.0)
  t = -1
  offset = 5
  pair = -1
  do concurrent (j=1:m, i=1:n:2, i /= j) local(t, pair) local_init(offset) shared(a)
    t = i
    pair = [t, offset]
    offset = offset + j
    a(i, j) = sum(pair) + offset
  end do
  if (a(3, 2) /= 15 .or. a(3, 3) /= 0 .or. a(4, 2) /= 0) error stop 1
  if (t /= -1 .or. offset /= 5 .or. any(pair /= -1)) error stop 2

  total = 1
  top = 0
  found = .false.
  do concurrent (i=1:n, j=1:m) reduce(+:total) reduce(max:top) reduce(.or.:found)
    total = total + a(i, j)
    top = max(top, a(i, j))
    found = found .or. a(i, j) == 15
  end do
  if (total /= sum(a) + 1 .or. top /= maxval(a) .or. .not. found) error stop 3

  ! Neither `t` nor `scratch` has a stated locality.
  do concurrent (i=1:n)
    t = i
    scratch(1) = t
    scratch(2) = 1
    b(i) = norm(scratch)
  end do
  if (any(b /= [(i*i + 1, i=1, n)])) error stop 4
end program
