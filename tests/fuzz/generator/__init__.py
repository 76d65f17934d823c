"""Random OpenACC and CUDA Fortran programs that must give the results of their serial form."""
