// The approximate intrinsics of modules/cudadevice.cuf. This file is compiled with -fapprox-func,
// for which a GPU uses its special function units.

extern "C" {

float gw_cuda_rsqrt_r4(float x) { return 1 / __builtin_sqrtf(x); }
double gw_cuda_rsqrt_r8(double x) { return 1 / __builtin_sqrt(x); }
float gw_cuda_fdividef(float x, float y) { return x / y; }
float gw_cuda_powf(float x, float y) { return __builtin_exp2f(y * __builtin_log2f(x)); }
float gw_cuda_sinf(float x) { return __builtin_sinf(x); }
float gw_cuda_cosf(float x) { return __builtin_cosf(x); }
float gw_cuda_tanf(float x) { return __builtin_tanf(x); }
float gw_cuda_expf(float x) { return __builtin_expf(x); }
float gw_cuda_exp10f(float x) { return __builtin_exp10f(x); }
float gw_cuda_logf(float x) { return __builtin_logf(x); }
float gw_cuda_log2f(float x) { return __builtin_log2f(x); }
float gw_cuda_log10f(float x) { return __builtin_log10f(x); }
void gw_cuda_sincosf(float x, float *sine, float *cosine) {
  *sine = __builtin_sinf(x);
  *cosine = __builtin_cosf(x);
}

} // extern "C"
