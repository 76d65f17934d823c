! Each statement runs in `kernels` and on the host, on numbers whose sums are exact.
program kernels_intrinsics
  use ieee_arithmetic
  implicit none
  integer, parameter :: n = 37, m = 21
  real(8) :: a(n, m), b(m, n), c(n, n), u(n), v(m), s(8), nan
  real(8), allocatable :: none(:)
  complex :: z(n), zs(2)
  integer :: k(n, m), ku(n), kv(m), places(2, 6), whole(8), i, dim
  logical :: truths(3), lu(n)
  k = reshape([(mod(i*i + 7*i, 23) - 9, i=1, n*m)], shape(k))
  a = k
  b = transpose(a) + 1
  z = cmplx(a(:, 1), a(:, 2))
  dim = 2 + command_argument_count()
  nan = ieee_value(nan, ieee_quiet_nan)
  allocate (none(0))

  !$acc kernels
  s(1) = sum(a, a > 0) + product(a(1:9, 1), a(1:9, 1) /= 0)
  s(2) = maxval(a) - minval(abs(a), mask=k > 3)
  s(3) = dot_product(a(:, 1), b(2, :)) + norm2([3d200, 4d200])/1d200
  s(4) = maxval(none) ! test-launches: parallel one-gang (an empty array)
  zs = [sum(z), dot_product(z, z(n:1:-1))]
  whole(1) = count(a > 2) + maxval(k, k < 5)
  whole(2) = maxloc(a(:, 3), 1) + 100*minloc(a(:, 3), 1, back=.true.)
  whole(3) = findloc(k(:, 2), k(20, 2), 1) + 100*findloc(k(:, 2), 99, 1)
  whole(4) = iany(k) + iall(k, k > 7) + iparity(k)
  truths = [any(a > 12), all(a > -9), parity(k > 0)]
  places(:, 1) = maxloc(a)
  places(:, 2) = minloc(k, mask=a > 0)
  places(:, 3) = maxloc(a, back=.true.)
  places(:, 4) = maxloc(a, a > 99)
  places(:, 5) = findloc(a, a(9, 4), back=.true.)
  !$acc end kernels
  if (s(1) /= sum(a, a > 0) + product(a(1:9, 1), a(1:9, 1) /= 0)) error stop 1
  if (s(2) /= maxval(a) - minval(abs(a), mask=k > 3)) error stop 2
  if (abs(s(3) - dot_product(a(:, 1), b(2, :)) - 5) > 1d-9 .or. s(4) /= -huge(s)) error stop 3
  if (any(zs /= [sum(z), dot_product(z, z(n:1:-1))])) error stop 4
  if (whole(1) /= count(a > 2) + maxval(k, k < 5)) error stop 5
  if (whole(2) /= maxloc(a(:, 3), 1) + 100*minloc(a(:, 3), 1, back=.true.)) error stop 6
  if (whole(3) /= findloc(k(:, 2), k(20, 2), 1)) error stop 7
  if (whole(4) /= iany(k) + iall(k, k > 7) + iparity(k)) error stop 8
  if (any(truths .neqv. [any(a > 12), all(a > -9), parity(k > 0)])) error stop 9
  if (any([places(:, :5)] /= [maxloc(a), minloc(k, mask=a > 0), maxloc(a, back=.true.), 0, 0, &
                              findloc(a, a(9, 4), back=.true.)])) error stop 10

  !$acc kernels
  u = sum(a, dim, k > 0) + maxval(a, 2) + matmul(a, b(:, 1))
  v = minval(a, dim - 1) + matmul(a(:, 2), a)
  ku = count(a > 0, 2) + 100*maxloc(a, dim) + 10000*findloc(k, 9, 2)
  kv = minloc(a, 1, a > 1)
  lu = any(a > 12, 2) .neqv. all(a > -9, dim)
  c = matmul(a + 1, b) - matmul(transpose(b), transpose(a))
  !$acc end kernels
  if (any(u /= sum(a, dim, k > 0) + maxval(a, 2) + matmul(a, b(:, 1)))) error stop 11
  if (any(v /= minval(a, 1) + matmul(a(:, 2), a))) error stop 12
  if (any(ku /= count(a > 0, 2) + 100*maxloc(a, 2) + 10000*findloc(k, 9, 2))) error stop 13
  if (any(kv /= minloc(a, 1, a > 1))) error stop 14
  if (any(lu .neqv. (any(a > 12, 2) .neqv. all(a > -9, 2)))) error stop 15
  if (any(c /= matmul(a + 1, b) - matmul(transpose(b), transpose(a)))) error stop 16

  ! The left side is among the operands.
  !$acc kernels
  a = cshift(a, -40) + cshift(a, k(:, 1), dim) + eoshift(a, 2, 5d0, 2)
  a = a - spread(sum(a, 1), 1, n) + spread(a(:, 1), dim, m)
  c = matmul(c, transpose(c))
  !$acc end kernels
  b = transpose(cshift(k, -40) + cshift(k, k(:, 1), 2) + eoshift(k, 2, 5, 2))
  if (any(transpose(a) /= b - spread(sum(b, 2), 2, n) + spread(b(1, :), 1, m))) error stop 17
  if (any(c /= transpose(c)) .or. c(1, 1) <= 0) error stop 18

  ! NaNs count only where there is no number.
  u = nan
  v = [nan, (real(mod(i, 5), 8), i=2, m)]
  !$acc kernels ! test-launches: serial (code between the loops)
  s(1:2) = [maxval(u), minval(v)] ! test-launches: parallel
  whole(1:2) = [maxloc(u), maxloc(v)]
  !$acc end kernels
  if (.not. ieee_is_nan(s(1)) .or. s(2) /= 0 .or. any(whole(1:2) /= [1, 4])) error stop 19
end program
