! A construct and the routine that it calls both use a common block. No directive names it, or some
! of its members are present by themselves.
program common_block_shared_with_callee
  common /state/ scale, shift, a(4)
  shift = 1
  a = 10
  !$acc kernels ! test-launches: serial-fallback (the callee reaches the block)
  scale = 6
  do i = 1, 4
    a(i) = a(i) + 1
    call advance(i)
  end do
  !$acc end kernels
  if (scale /= 6 .or. any(a /= [18, 24, 30, 36])) error stop 1
  do members = 0, 31
    call partly_present(members)
  end do
end program

subroutine advance(i)
  common /state/ scale, shift, a(4)
  a(i) = a(i) + scale*i + shift
end subroutine

! Each bit of `members` makes one member present.
subroutine partly_present(members)
  common /parts/ table(4), n, step, last, b(4)
  integer :: step, order(4)
  table = [1, 2, 3, 4]
  order = [4, 3, 2, 1]
  n = 4
  step = 2
  last = 0
  b = 10
  !$acc enter data copyin(table) if(btest(members, 0))
  !$acc enter data copyin(n) if(btest(members, 1))
  !$acc enter data copyin(step) if(btest(members, 2))
  !$acc enter data copyin(last) if(btest(members, 3))
  !$acc enter data copyin(b) if(btest(members, 4))
  !$acc kernels ! test-launches: serial-fallback (the callee reaches the block)
  last = n + 3
  do i = 1, n ! test-launches: serial-fallback (the callee reaches the block)
    b(i) = b(i) + 1
    call look_up(i, order(i))
  end do
  !$acc end kernels
  !$acc exit data delete(table, n, step) copyout(last, b)
  if (last /= 7 .or. any(b /= [26, 24, 22, 20])) error stop 2
end subroutine

subroutine look_up(i, j)
  common /parts/ table(4), n, step, last, b(4)
  integer :: step
  b(i) = b(i) + step*table(j) + last
end subroutine
