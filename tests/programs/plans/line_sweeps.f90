! Sweeps along each dimension of arrays with descriptors, of complex numbers among them, give the
! serial answer. So does a loop of the host around the construct. The values are whole numbers.
program line_sweeps
  implicit none
  real(8), allocatable :: x(:,:,:), a(:,:,:), want(:,:,:)
  complex(8) :: z(37,21), z_want(37,21)
  integer :: i, j, k

  allocate (x(35,19,18), a(35,19,18))
  a = reshape([(mod(i * 7, 3) - 1, i = 1, size(a))], shape(a))
  x = reshape([(mod(i * 5, 11), i = 1, size(x))], shape(x))
  want = x
  call sweep(.true., x, a)
  call sweep(.false., want, a)
  if (any(x /= want)) error stop 'whole arrays'
  call sweep(.true., x(35:1:-2, :, 2:), a(1:18, 19:1:-1, 2:))
  call sweep(.false., want(35:1:-2, :, 2:), a(1:18, 19:1:-1, 2:))
  if (any(x /= want)) error stop 'sections'

  !$acc data copy(x) copyin(a)
  do k = 17, 1, -1
    !$acc parallel loop collapse(2)
    do j = 1, 19
      do i = 1, 35
        x(i,j,k) = x(i,j,k) - a(i,j,k) * x(i,j,k+1)
      end do
    end do
  end do
  !$acc end data
  if (k /= 0) error stop 'the variable of the host loop'
  do k = 17, 1, -1
    want(:,:,k) = want(:,:,k) - a(:,:,k) * want(:,:,k+1)
  end do
  if (any(x /= want)) error stop 'planes'

  z = reshape([(cmplx(mod(i, 5), mod(i, 3), 8), i = 1, size(z))], shape(z))
  z_want = z
  !$acc parallel loop
  do j = 1, 21
    do i = 2, 37
      z(i,j) = z(i,j) + conjg(z(i-1,j))
    end do
  end do
  do i = 2, 37
    z_want(i,:) = z_want(i,:) + conjg(z_want(i-1,:))
  end do
  if (any(z /= z_want)) error stop 'complex'

contains

  subroutine sweep(on, x, a)
    logical, intent(in) :: on
    real(8) :: x(:,:,:), a(:,:,:)
    integer :: i, j, k
    !$acc parallel loop collapse(2) if(on)
    do k = 1, size(x, 3)
      do j = 1, size(x, 2)
        do i = 2, size(x, 1)
          x(i,j,k) = x(i,j,k) - a(i,j,k) * x(i-1,j,k)
        end do
        do i = size(x, 1) - 1, 1, -1
          x(i,j,k) = x(i,j,k) - a(i,j,k) * x(i+1,j,k)
        end do
      end do
    end do
    !$acc parallel loop collapse(2) if(on)
    do k = 1, size(x, 3)
      do i = 1, size(x, 1)
        do j = 2, size(x, 2)
          x(i,j,k) = x(i,j,k) - a(i,j,k) * x(i,j-1,k)
        end do
      end do
    end do
  end subroutine

end program
