! A construct and the routine that it calls both use a common block that no directive names.
program common_block_shared_with_callee
  common /state/ scale, shift, a(4)
  shift = 1
  a = 10
  !$acc kernels
  scale = 6
  do i = 1, 4
    a(i) = a(i) + 1
    call advance(i)
  end do
  !$acc end kernels
  if (scale /= 6 .or. any(a /= [18, 24, 30, 36])) error stop 1
end program

subroutine advance(i)
  common /state/ scale, shift, a(4)
  a(i) = a(i) + scale*i + shift
end subroutine
