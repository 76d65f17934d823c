// C's complex arithmetic and functions, which C++ and Fortran call too.
//
// Single precision is computed in double, apart from multiplication.

namespace {

using Complex = __complex__ double;
using ComplexFloat = __complex__ float;

constexpr double halfPi = 1.57079632679489661923;
constexpr double infinity = __builtin_inf();

Complex make(double real, double imaginary) { return __builtin_complex(real, imaginary); }
Complex timesI(Complex z) { return make(-__imag__ z, __real__ z); }
Complex overI(Complex z) { return make(__imag__ z, -__real__ z); }
bool isInfinite(double a, double b) { return __builtin_isinf(a) || __builtin_isinf(b); }

/// The direction of an infinite number's part, as 1 or 0 with its sign.
double direction(double part) { return __builtin_copysign(__builtin_isinf(part) ? 1 : 0, part); }
double withoutNan(double part) { return __builtin_isnan(part) ? 0 : part; }

Complex plainProduct(double a, double b, double c, double d) {
  return make((a * c) - (b * d), (a * d) + (b * c));
}

Complex scaledToInfinity(Complex z) { return make(infinity * __real__ z, infinity * __imag__ z); }

bool isLost(Complex z) { return __builtin_isnan(__real__ z) && __builtin_isnan(__imag__ z); }

} // namespace

extern "C" {

/// An infinite operand gives an infinite product, even where the formula gives NaN.
Complex __muldc3(double a, double b, double c, double d) {
  const Complex product = plainProduct(a, b, c, d);
  const bool left = isInfinite(a, b);
  const bool right = isInfinite(c, d);
  if (!isLost(product) || !(left || right))
    return product;
  const auto part = [](double value, bool infinite) {
    return infinite ? direction(value) : withoutNan(value);
  };
  return scaledToInfinity(
      plainProduct(part(a, left), part(b, left), part(c, right), part(d, right)));
}

ComplexFloat __mulsc3(float a, float b, float c, float d) {
  const ComplexFloat product = __builtin_complex((a * c) - (b * d), (a * d) + (b * c));
  return isLost(product) ? static_cast<ComplexFloat>(__muldc3(a, b, c, d)) : product;
}

/// Smith's method, which does not overflow where the quotient is representable.
Complex __divdc3(double a, double b, double c, double d) {
  const bool isWide = __builtin_fabs(c) >= __builtin_fabs(d);
  const double ratio = isWide ? d / c : c / d;
  const double scale = isWide ? c + (d * ratio) : (c * ratio) + d;
  const Complex quotient = isWide ? make((a + (b * ratio)) / scale, (b - (a * ratio)) / scale)
                                  : make(((a * ratio) + b) / scale, ((b * ratio) - a) / scale);
  if (!isLost(quotient))
    return quotient;
  if (c == 0 && d == 0)
    return make(a / c, b / c);
  if (isInfinite(a, b) && !isInfinite(c, d))
    return scaledToInfinity(plainProduct(direction(a), direction(b), c, -d));
  return isInfinite(c, d) && __builtin_isfinite(a + b) ? make(0, 0) : quotient;
}

ComplexFloat __divsc3(float a, float b, float c, float d) {
  return static_cast<ComplexFloat>(__divdc3(a, b, c, d));
}

double creal(Complex z) { return __real__ z; }
double cimag(Complex z) { return __imag__ z; }
double cabs(Complex z) { return __builtin_hypot(__real__ z, __imag__ z); }
double carg(Complex z) { return __builtin_atan2(__imag__ z, __real__ z); }
float crealf(ComplexFloat z) { return __real__ z; }
float cimagf(ComplexFloat z) { return __imag__ z; }
float cabsf(ComplexFloat z) { return __builtin_hypotf(__real__ z, __imag__ z); }
float cargf(ComplexFloat z) { return __builtin_atan2f(__imag__ z, __real__ z); }

Complex conj(Complex z) { return make(__real__ z, -__imag__ z); }

Complex cproj(Complex z) {
  return isInfinite(__real__ z, __imag__ z) ? make(infinity, __builtin_copysign(0, __imag__ z)) : z;
}

Complex cexp(Complex z) {
  const double size = __builtin_exp(__real__ z);
  if (__imag__ z == 0)
    return make(size, __imag__ z);
  return make(size * __builtin_cos(__imag__ z), size * __builtin_sin(__imag__ z));
}

Complex clog(Complex z) {
  const double large = __builtin_fmax(__builtin_fabs(__real__ z), __builtin_fabs(__imag__ z));
  const double small = __builtin_fmin(__builtin_fabs(__real__ z), __builtin_fabs(__imag__ z));
  // Near the unit circle the logarithm of a rounded size would lose its digits.
  if (large > 0.5 && large < 2)
    return make(__builtin_log1p(((large - 1) * (large + 1)) + (small * small)) / 2, carg(z));
  return make(__builtin_log(cabs(z)), carg(z));
}

Complex csqrt(Complex z) {
  const double x = __real__ z;
  const double y = __imag__ z;
  if (__builtin_isinf(y) || (x == 0 && y == 0))
    return make(__builtin_fabs(y), y);
  const double large = __builtin_sqrt((__builtin_fabs(x) / 2) + (cabs(z) / 2));
  const double small = __builtin_fabs(y) / (2 * large);
  return x >= 0 ? make(large, __builtin_copysign(small, y))
                : make(small, __builtin_copysign(large, y));
}

Complex cpow(Complex z, Complex w) {
  if (z == 0)
    return make(w == 0 ? 1 : __builtin_pow(0, __real__ w), 0);
  return cexp(w * clog(z));
}

Complex csinh(Complex z) {
  return make(__builtin_sinh(__real__ z) * __builtin_cos(__imag__ z),
              __builtin_cosh(__real__ z) * __builtin_sin(__imag__ z));
}

Complex ccosh(Complex z) {
  return make(__builtin_cosh(__real__ z) * __builtin_cos(__imag__ z),
              __builtin_sinh(__real__ z) * __builtin_sin(__imag__ z));
}

Complex ctanh(Complex z) {
  const double a = __builtin_tanh(__real__ z);
  const double b = __builtin_tan(__imag__ z);
  const double secant = 1 / __builtin_cosh(__real__ z);
  const double scale = 1 + (a * a * b * b);
  return make(a * (1 + (b * b)) / scale, b * secant * secant / scale);
}

// The inverse functions follow Kahan, whose forms keep the branch cuts and avoid cancellation.

Complex casin(Complex z) {
  const Complex below = csqrt(make(1 - __real__ z, -__imag__ z));
  const Complex above = csqrt(make(1 + __real__ z, __imag__ z));
  return make(__builtin_atan2(__real__ z, creal(below * above)),
              __builtin_asinh(cimag(conj(below) * above)));
}

Complex cacos(Complex z) {
  const Complex below = csqrt(make(1 - __real__ z, -__imag__ z));
  const Complex above = csqrt(make(1 + __real__ z, __imag__ z));
  return make(2 * __builtin_atan2(__real__ below, __real__ above),
              __builtin_asinh(cimag(conj(above) * below)));
}

Complex cacosh(Complex z) {
  const Complex below = csqrt(make(__real__ z - 1, __imag__ z));
  const Complex above = csqrt(make(__real__ z + 1, __imag__ z));
  return make(__builtin_asinh(creal(conj(below) * above)),
              2 * __builtin_atan2(__imag__ below, __real__ above));
}

Complex catanh(Complex z) {
  const double x = __builtin_fabs(__real__ z);
  const double y = __imag__ z;
  if (isInfinite(x, y))
    return make(0, __builtin_copysign(halfPi, y));
  const double real = __builtin_log1p(4 * x / (((1 - x) * (1 - x)) + (y * y))) / 4;
  return make(__builtin_copysign(real, __real__ z),
              __builtin_atan2(2 * y, ((1 - x) * (1 + x)) - (y * y)) / 2);
}

Complex csin(Complex z) { return overI(csinh(timesI(z))); }
Complex ccos(Complex z) { return ccosh(timesI(z)); }
Complex ctan(Complex z) { return overI(ctanh(timesI(z))); }
Complex casinh(Complex z) { return timesI(casin(overI(z))); }
Complex catan(Complex z) { return overI(catanh(timesI(z))); }

#define GANGWAY_SINGLE(name)                                                                       \
  ComplexFloat name##f(ComplexFloat z) { return static_cast<ComplexFloat>(name(z)); }
GANGWAY_SINGLE(conj)
GANGWAY_SINGLE(cproj)
GANGWAY_SINGLE(cexp)
GANGWAY_SINGLE(clog)
GANGWAY_SINGLE(csqrt)
GANGWAY_SINGLE(csin)
GANGWAY_SINGLE(ccos)
GANGWAY_SINGLE(ctan)
GANGWAY_SINGLE(csinh)
GANGWAY_SINGLE(ccosh)
GANGWAY_SINGLE(ctanh)
GANGWAY_SINGLE(casin)
GANGWAY_SINGLE(cacos)
GANGWAY_SINGLE(catan)
GANGWAY_SINGLE(casinh)
GANGWAY_SINGLE(cacosh)
GANGWAY_SINGLE(catanh)

ComplexFloat cpowf(ComplexFloat z, ComplexFloat w) { return static_cast<ComplexFloat>(cpow(z, w)); }
}
