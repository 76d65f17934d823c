! A column that goes through many arrays keeps one offset for them all, and no pointer for each.
! REQUIRES: toolkit
! RUN: gwfortran -acc=gpu -gpu=cc90,keep %s -o %t
! RUN: FileCheck %s < %t.gpu.ll
! CHECK: %[[OFFSET:.+]] = call i64 asm "mov.b64 $0, $1;"
! CHECK-COUNT-17: getelementptr i8, ptr %{{[a-z]+}}.parameter, i64 %[[OFFSET]]{{$}}
subroutine column(width, levels, j, a, b, c, d, e, f, g, h, o, p, q, r, s, t, u, v, w, x)
  !$acc routine seq
  integer :: width, levels
  real(8), dimension(width, levels) :: a, b, c, d, e, f, g, h, o, p, q, r, s, t, u, v, w, x
  z = 0
  do k = 1, levels
    z = max(z, real(a(j,k)*b(j,k) + c(j,k)*d(j,k) + e(j,k)*f(j,k) + g(j,k)*h(j,k)))
    x(j,k) = z*o(j,k)*p(j,k) + q(j,k)*r(j,k) + s(j,k)*t(j,k) + u(j,k)*v(j,k)*w(j,k)
  end do
end subroutine

subroutine columns(width, levels, points, a, b, c, d, e, f, g, h, o, p, q, r, s, t, u, v, w, x)
  integer :: width, levels, points, first
  real(8), dimension(width, levels, points/width) :: a, b, c, d, e, f, g, h, o, p, q, r, s, t, u, v, w, x
  !$acc parallel loop gang default(present)
  do first = 1, points, width
    m = (first - 1)/width + 1
    !$acc loop vector
    do j = 1, width
      call column(width, levels, j, a(:,:,m), b(:,:,m), c(:,:,m), d(:,:,m), e(:,:,m), f(:,:,m), &
                  g(:,:,m), h(:,:,m), o(:,:,m), p(:,:,m), q(:,:,m), r(:,:,m), &
                  s(:,:,m), t(:,:,m), u(:,:,m), v(:,:,m), w(:,:,m), x(:,:,m))
    end do
  end do
end subroutine
end
