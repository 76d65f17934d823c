! Heat spreads over a plate whose columns are dealt out to MPI ranks, each with its own device.
!
!     OMPI_FC=gwfortran mpif90 -acc halo.f90 -o halo && mpirun -n 4 ./halo
!
! Edges pass through the host. With the argument `direct` they go from device to device, which
! needs a CUDA-aware MPI, or the emulator.
program halo
  use mpi
  use openacc
  implicit none
  integer, parameter :: rows = 96, columns = 120, steps = 60
  real(8), allocatable :: u(:, :), next(:, :), plate(:, :)
  real(8) :: change, largest
  integer :: rank, ranks, left, right, mine, step, i, j, error
  character(8) :: mode

  call mpi_init(error)
  call mpi_comm_rank(mpi_comm_world, rank, error)
  call mpi_comm_size(mpi_comm_world, ranks, error)
  if (mod(columns, ranks) /= 0) error stop 'the number of ranks must divide 120'
  call get_command_argument(1, mode)
  call acc_set_device_num(mod(rank, max(1, acc_get_num_devices(acc_get_device_type()))), &
                          acc_get_device_type())
  left = merge(rank - 1, mpi_proc_null, rank > 0)
  right = merge(rank + 1, mpi_proc_null, rank < ranks - 1)
  mine = columns/ranks

  allocate (u(0:rows + 1, 0:mine + 1), next(rows, mine), plate(rows, columns))
  u = 0
  do j = 1, mine
    u(0, j) = 100*sin(0.05d0*(rank*mine + j))**2
  end do

  !$acc data copy(u) create(next)
  do step = 1, steps
    call pass_edge(1, left, mine + 1, right)
    call pass_edge(mine, right, 0, left)
    change = 0
    !$acc kernels
    do j = 1, mine
      do i = 1, rows
        next(i, j) = (u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1))/4
        change = max(change, abs(next(i, j) - u(i, j)))
      end do
    end do
    u(1:rows, 1:mine) = next
    !$acc end kernels
    call mpi_allreduce(change, largest, 1, mpi_double_precision, mpi_max, mpi_comm_world, error)
  end do
  !$acc end data

  call mpi_gather(u(1:rows, 1:mine), rows*mine, mpi_double_precision, plate, rows*mine, &
                  mpi_double_precision, 0, mpi_comm_world, error)
  if (rank == 0) print '(a, es22.15, a, es22.15)', 'heat', sum(plate), ', last change', largest
  call mpi_finalize(error)

contains

  subroutine pass_edge(sent, to, received, from)
    integer, intent(in) :: sent, to, received, from
    if (mode == 'direct') then
      !$acc host_data use_device(u)
      call mpi_sendrecv(u(1, sent), rows, mpi_double_precision, to, 0, u(1, received), rows, &
                        mpi_double_precision, from, 0, mpi_comm_world, mpi_status_ignore, error)
      !$acc end host_data
    else
      !$acc update self(u(:, sent:sent))
      call mpi_sendrecv(u(1, sent), rows, mpi_double_precision, to, 0, u(1, received), rows, &
                        mpi_double_precision, from, 0, mpi_comm_world, mpi_status_ignore, error)
      !$acc update device(u(:, received:received))
    end if
  end subroutine
end program
