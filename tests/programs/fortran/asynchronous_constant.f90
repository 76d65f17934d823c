! A named constant may be written by an asynchronous statement.
program constant
  implicit none
  integer, parameter :: n = 7
  integer :: a(n), count, i
  open(11, status='scratch', form='unformatted', asynchronous='yes')
  write(11, asynchronous='yes') n
  wait(11)
  rewind(11)
  read(11) count
  !$acc parallel loop
  do i = 1, n
    a(i) = count
  end do
  if (any(a /= n)) error stop
end program
