! OpenMP regions whose threads know their numbers, wait for each other and share a team's data.
! test-flags: -mp=gpu
program teams
  use omp_lib
  implicit none
  integer, parameter :: n = 3000
  integer :: mirrored(48, 4), own(48), owner(n), i, k, me, chosen, entered, start, last, small
  real :: total
  logical :: fine

  entered = 0
  !$omp target teams num_teams(4) thread_limit(48) private(own, chosen, k) map(mirrored, entered)
  block
    integer :: twice(48)
    !$omp parallel private(me)
    me = omp_get_thread_num() + 1
    own(me) = 0
    do k = 1, me
      own(me) = own(me) + 1
    end do
    twice(me) = 2 * me
    !$omp single
    chosen = 100 * omp_get_team_num()
    !$omp end single
    mirrored(me, omp_get_team_num() + 1) = own(49 - me) + twice(49 - me) + chosen
    !$omp critical (count)
    entered = entered + 1
    !$omp end critical (count)
    !$omp end parallel
  end block
  if (entered /= 4 * 48 .or. mirrored(1, 1) /= 144 .or. mirrored(48, 4) /= 303) error stop 1

  total = 0
  start = 10
  small = n
  fine = .true.
  !$omp target parallel num_threads(6) firstprivate(start) map(total, small) reduction(.and.:fine)
  start = start + omp_get_thread_num()
  !$omp do schedule(static) reduction(+:total) reduction(min:small)
  do i = 1, n
    owner(i) = start
    total = total + 1
    small = min(small, i + 4)
  end do
  !$omp end do nowait
  !$omp barrier
  fine = fine .and. total == n .and. owner(n) == 15
  !$omp end target parallel
  if (.not. fine .or. small /= 5 .or. owner(500) /= 10 .or. owner(501) /= 11) error stop 2

  !$omp target teams distribute dist_schedule(static, 7) num_teams(5) depend(out:owner)
  do i = 1, n
    owner(i) = omp_get_team_num()
  end do
  if (any(owner /= [(mod((i - 1) / 7, 5), i = 1, n)])) error stop 3

  !$omp target
  !$omp begin metadirective when(device={arch("nvptx")}: teams distribute parallel do lastprivate(last)) default(parallel do)
  do i = 1, n
    last = 2 * i
    owner(i) = last
  end do
  !$omp end metadirective
  !$omp end target
  if (owner(n) /= 2 * n) error stop 4
end program
