! Reports use the user's names, for the local variables of an inlined routine too.
! RUN: rm -rf %t && mkdir %t && cd %t
! RUN: gwfortran -acc=emu -Minfo=accel -c %s 2>&1 | FileCheck %s
subroutine thomas(n, m, d, c)
  real :: d(n, m), c(n)
  !$acc kernels
  do j = 1, m
    ! CHECK: [[#@LINE+1]], Loop carried dependence of d prevents
    do i = 2, n
      d(i, j) = d(i, j) - c(i) * d(i - 1, j)
    end do
    ! CHECK: [[#@LINE+1]], Loop carried dependence of d prevents
    do i = n - 1, 1, -1
      d(i, j) = d(i, j) - c(i) * d(i + 1, j)
    end do
  end do
  !$acc end kernels
end subroutine

subroutine column(n, x, last)
  !$acc routine vector
  real :: x(n), last, total, work(10)
  total = 0
  !$acc loop vector
  do i = 1, n
    total = total + x(i)
  end do
  work(1:2) = total
  do i = 3, 10
    work(i) = 2 * work(i - 2)
  end do
  last = work(n)
end subroutine

! CHECK-LABEL: columns:
! CHECK-DAG: Loop carried dependence of work prevents
! CHECK-DAG: Generating implicit reduction(+:total){{$}}
subroutine columns(n, m, d, lasts)
  real :: d(n, m), lasts(m)
  !$acc routine(column) vector
  !$acc parallel loop gang
  do j = 1, m
    call column(n, d(1, j), lasts(j))
  end do
end subroutine
