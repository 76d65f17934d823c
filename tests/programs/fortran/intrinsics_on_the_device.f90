! Intrinsics that call Fortran's runtime give on the device what they give on the host.
module samples
  implicit none
  integer, parameter :: results = 16
contains
  subroutine evaluate(i, out)
    !$acc routine seq
    integer, value :: i
    real(8), intent(out) :: out(:)
    real(8) :: v(3), m(3, 3), x
    complex(8) :: z
    character(8) :: word
    integer :: k
    x = 0.37d0*i - 5
    v = [x, 2*x, 1d0]
    do k = 1, 3
      m(:, k) = v + k
    end do
    word = 'a' // achar(97 + mod(i, 4)) // 'cab'
    z = cmplx(x, 1, 8)**(mod(i, 5) - 2)
    out(1) = mod(x, 1.5d0)
    out(2) = modulo(x, -1.5d0)
    out(3) = norm2(v)
    out(4) = x**(mod(i, 7) - 3)
    out(5:6) = [real(z), aimag(z)]
    out(7:9) = matmul(transpose(m), v)
    out(10) = dot_product(v, cshift(v, 1))
    out(11) = maxloc(v, 1) + 10*count(v > 0) + 100*size(out)
    out(12) = index(word, 'ab', back=.true.) + 10*scan(word, 'cd') + 100*verify(word, 'ab')
    out(13) = len_trim(word) + merge(10, 0, trim(word) > 'abd')
    out(14) = nint(x) + floor(x) + sign(1d0, x)
    out(15) = sum(maxval(m, 2)) + abs(z)
    out(16) = transfer(real(x), 1)
  end subroutine
end module

program intrinsics_on_the_device
  use samples
  implicit none
  integer, parameter :: n = 40
  real(8) :: got(n, results), want(results)
  integer :: i
  !$acc parallel loop copyout(got)
  do i = 1, n
    call evaluate(i, got(i, :))
  end do
  do i = 1, n
    call evaluate(i, want)
    if (any(abs(got(i, :) - want) > 1d-12*max(abs(want), 1d0))) error stop 1
  end do
end program
