! A name that a Fortran construct declares inside an OpenACC one hides the outer variable.
program inner_names_hide_outer_ones
  implicit none
  type :: base
  end type
  type, extends(base) :: field
    real :: u(4) = 0
  end type
  class(base), allocatable :: object
  real :: a(4), b(4), t, row(2)
  integer :: i, k
  allocate (field :: object)
  t = -1
  k = -1
  row = -1
  b = 0
  !$acc data copy(a, b, row, t, k)
  select type (object)
  type is (field)
    object%u = 1
    !$acc parallel loop copyin(object)
    do i = 1, 4
      block
        real :: t, row(2)
        t = i
        row = [(t*k, k=1, 2)]
        a(i) = sum(row) + object%u(i)
      end block
    end do
  end select
  !$acc kernels
  associate (a => b)
    forall (k=1:4) a(k) = k
  end associate
  !$acc end kernels
  !$acc end data
  if (any(a /= [4, 7, 10, 13]) .or. any(b /= [1, 2, 3, 4])) error stop 1
  if (t /= -1 .or. k /= -1 .or. any(row /= -1)) error stop 2
end program
