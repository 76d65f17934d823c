! The OpenACC runtime library.
module openacc
  implicit none
  include 'openacc_lib.h'
end module
