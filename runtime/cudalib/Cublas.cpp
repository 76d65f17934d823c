// What compiled calls of cuBLAS need besides the library.

extern "C" {

int cublasGetPointerMode_v2(void *, int *);
int cublasSetPointerMode_v2(void *, int);

/// Returns the mode before. A bad handle is left for the call itself to report.
int gw_cublas_swap_pointer_mode(void *const *handle, int mode) {
  int before = 0;
  cublasGetPointerMode_v2(*handle, &before);
  cublasSetPointerMode_v2(*handle, mode);
  return before;
}

} // extern "C"
