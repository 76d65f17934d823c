program main
  integer :: total = 0
  !$acc parallel loop reduction(+:total)
  do i = 1, 9
    total = total + i
  end do
  if (total /= 45) error stop
end program
