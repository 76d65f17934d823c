! Fortran's scratch arrays, in one construct and in several, where they vanish and where they must not.
program fused_nests
  implicit none
  real(8), allocatable :: u(:,:), v(:,:), kept(:,:), want(:,:)
  integer :: n, i, j

  do n = 2, 35, 11
    allocate (u(n,n+3), v(n,n+3), kept(n,n+3))
    u = reshape([(mod(i * 37, 101), i = 1, size(u))], shape(u))
    v = -1
    want = v
    do j = 2, n + 2
      do i = 2, n - 1
        want(i,j) = u(i+1,j) + u(i-1,j) + u(i,j+1) + u(i,j-1) - 4 * u(i,j)
      end do
    end do
    call components(n, n + 3, u, v)
    if (any(v /= want)) error stop 'components'

    v = -1
    kept = -1
    !$acc data copy(kept)
    call shapes(u, v, kept)
    !$acc end data
    if (any(v /= want)) error stop 'present scratch'
    if (any(kept(:n-1,:) /= u(2:,:) - u(:n-1,:))) error stop 'present scratch is not written'
    v = -1
    call shapes(u, v, kept)
    if (any(v /= want)) error stop 'absent scratch'
    call second_name(n * (n + 3), u, v)
    deallocate (u, v, kept)
  end do

contains

  subroutine components(n, m, u, v)
    integer, intent(in) :: n, m
    real(8), intent(in) :: u(n,m)
    real(8), intent(inout) :: v(n,m)
    real(8), allocatable :: flux(:,:,:)
    integer :: i, j
    allocate (flux(n,m,2))
    !$acc data copyin(u) copy(v) create(flux)
    !$acc parallel loop collapse(2)
    do j = 1, m - 1
      do i = 1, n - 1
        flux(i,j,1) = u(i+1,j) - u(i,j)
        flux(i,j,2) = u(i,j+1) - u(i,j)
      end do
    end do
    !$acc parallel loop collapse(2)
    do j = 2, m - 1
      do i = 2, n - 1
        v(i,j) = flux(i,j,1) - flux(i-1,j,1) + flux(i,j,2) - flux(i,j-1,2)
      end do
    end do
    !$acc end data
  end subroutine

  subroutine second_name(n, u, v)
    integer, intent(in) :: n
    real(8), intent(inout) :: u(n), v(n)
    real(8) :: want(n-1)
    integer :: i
    want = 2 * u(2:) + v(2:)
    !$acc data copy(u, v)
    associate (same => u)
      !$acc parallel loop
      do i = 2, n
        u(i) = 2 * u(i) + v(i)
      end do
      !$acc parallel loop
      do i = 1, n - 1
        v(i) = same(i+1)
      end do
    end associate
    !$acc end data
    if (any(v(:n-1) /= want)) error stop 'second name'
  end subroutine

  subroutine shapes(u, v, flux)
    real(8), intent(in) :: u(:,:)
    real(8), intent(inout) :: v(:,:), flux(:,:)
    integer :: n, m
    n = size(u, 1)
    m = size(u, 2)
    !$acc kernels create(flux)
    flux(:n-1,:m) = u(2:n,:m) - u(:n-1,:m)
    v(2:n-1,2:m-1) = flux(2:n-1,2:m-1) - flux(:n-2,2:m-1) + u(2:n-1,3:m) + u(2:n-1,:m-2) - 2 * u(2:n-1,2:m-1)
    !$acc end kernels
  end subroutine

end program
