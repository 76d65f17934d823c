! Two constructs, and the host after them, compute the same value from a size or a length.
program sizes_shared_between_constructs
  implicit none
  real :: a(6) = 0, b(6) = 0
  character(10) :: word
  call sections(a, b, 6)
  if (any(a /= [0, 1, 1, 1, 1, 5]) .or. any(b /= [0, 2, 2, 2, 2, 2])) error stop 1
  call strings(word)
contains
  subroutine sections(a, b, n)
    integer :: n
    real :: a(n), b(n)
    !$acc kernels
    a(2:) = 1
    !$acc end kernels
    !$acc kernels
    b(2:) = 2
    !$acc end kernels
    a(n) = size(b(2:))
  end subroutine

  subroutine strings(text)
    character(*) :: text
    logical :: same
    !$acc serial copyout(text)
    text = 'abcdefghij'
    !$acc end serial
    !$acc serial copyout(same)
    same = text == 'abcdefghij'
    !$acc end serial
    if (.not. same) error stop 2
  end subroutine
end program
