! With -Msave the host's locals keep their values, and those of device code are each thread's own.
! test-flags: -Msave
module m
  interface operator(.twice.)
    module procedure twice
  end interface
contains
  subroutine declared(x, r)
    !$acc routine seq
    real :: w(50)
    w = x
    do k = 1, 50
      w(k) = w(k) + k
    end do
    r = sum(w)
  end subroutine

  real function twice(x)
    real, intent(in) :: x
    real :: w(2)
    w = x
    twice = w(1) + w(mod(int(x), 2) + 1)
  end function

  integer function calls()
    integer, allocatable :: kept(:)
    if (.not. allocated(kept)) allocate (kept(1), source=0)
    kept = kept + 1
    n = n + 1
    calls = kept(1) + n
  end function
end module

real function undeclared(x)
  real :: w(3)
  w = x
  undeclared = w(mod(int(x), 3) + 1)
end function

program main
  use m
  real :: a(1000)
  !$acc parallel loop
  do i = 1, 1000
    call declared(real(i), a(i))
    a(i) = a(i) + (.twice. real(i)) + undeclared(real(i))
  end do
  if (any(a /= [(53.*i + 1275, i=1, 1000)])) error stop 1
  if (calls() /= 2) error stop 2
  if (calls() /= 4) error stop 3
end program
