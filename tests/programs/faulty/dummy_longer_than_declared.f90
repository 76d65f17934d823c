! Wrong: `table` is declared with one element, so nothing says how much of it to copy.
! names: table longer clause
subroutine gather(table, place, b, n)
  real :: table(1), b(n)
  integer :: place(n)
  !$acc parallel loop
  do i = 1, n
    b(i) = table(place(i))
  end do
end subroutine

program longer
  real :: table(5), b(3)
  table = 1
  call gather(table, [1, 5, 2], b, 3)
  print *, b
end program
