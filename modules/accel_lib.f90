! PGI's older name for the OpenACC runtime library.
module accel_lib
  use openacc
end module
