// The routines of Flang's runtime for arrays, strings and numbers that device code still calls
// once the front end has inlined what it can.
#include "devicelib/Fortran.h"

#include <algorithm>
#include <cstddef>
#include <cstdlib>

using namespace gangway::device;

namespace {

constexpr std::uint8_t allocatableAttribute = 2;

bool isContiguous(const gw_descriptor &array, int dimensions) {
  std::int64_t dense = array.element_bytes;
  for (int i = 0; i < dimensions; ++i) {
    if (array.dimensions[i].extent != 1 && array.dimensions[i].stride != dense)
      return elementsOf(array) == 0;
    dense *= array.dimensions[i].extent;
  }
  return true;
}

/// Gives `array` new, dense memory with the shape and bounds of `mold`.
void allocateLike(gw_descriptor &array, const gw_descriptor &mold, const char *file, int line) {
  std::int64_t bytes = array.element_bytes = mold.element_bytes;
  array.rank = mold.rank;
  for (int i = 0; i < mold.rank; ++i) {
    array.dimensions[i] = {mold.dimensions[i].lower, mold.dimensions[i].extent, bytes};
    bytes *= mold.dimensions[i].extent;
  }
  array.base = static_cast<char *>(std::malloc(std::max<std::int64_t>(bytes, 1)));
  if (!array.base)
    fail(file, line, "the device's heap is full; raise GANGWAY_ACC_CUDA_HEAPSIZE");
}

/// The two do not overlap. Strings are cut, or padded with blanks.
void copyElements(const gw_descriptor &to, const gw_descriptor &from) {
  const std::int64_t bytes = std::min(to.element_bytes, from.element_bytes);
  for (std::int64_t i = 0; i < elementsOf(to); ++i) {
    char *element = elementAt(to, i);
    __builtin_memcpy(element, elementAt(from, i), bytes);
    __builtin_memset(element + bytes, ' ', to.element_bytes - bytes);
  }
}

bool fits(const gw_descriptor &to, const gw_descriptor &from) {
  bool same = to.base && to.element_bytes == from.element_bytes;
  for (int i = 0; i < from.rank; ++i)
    same = same && to.dimensions[i].extent == from.dimensions[i].extent;
  return same;
}

template <typename Real>
Real remainderOf(Real x, Real divisor) {
  if constexpr (sizeof(Real) == 4)
    return __builtin_fmodf(x, divisor);
  else
    return __builtin_fmod(x, divisor);
}

template <typename Real>
Real modulo(Real x, Real divisor) {
  const Real rest = remainderOf(x, divisor);
  return rest != 0 && (rest < 0) != (divisor < 0) ? rest + divisor : rest;
}

template <typename Number>
Number power(Number base, std::int64_t exponent) {
  Number result = 1;
  const auto bits = static_cast<std::uint64_t>(exponent);
  for (std::uint64_t left = exponent < 0 ? -bits : bits; left != 0; left >>= 1U, base *= base)
    if ((left & 1U) != 0)
      result *= base;
  return exponent < 0 ? Number(1) / result : result;
}

/// Scaled by the largest element, so that no square overflows.
template <typename Real>
Real norm(const gw_descriptor &array) {
  double largest = 0;
  double sum = 0;
  for (std::int64_t i = 0; i < elementsOf(array); ++i)
    largest = std::max(__builtin_fabs(valueAt<Real>(elementAt(array, i))), largest);
  if (largest == 0 || __builtin_isinf(largest))
    return static_cast<Real>(largest);
  for (std::int64_t i = 0; i < elementsOf(array); ++i) {
    const double scaled = valueAt<Real>(elementAt(array, i)) / largest;
    sum += scaled * scaled;
  }
  return static_cast<Real>(largest * __builtin_sqrt(sum));
}

/// The first position, or the last, among `count` that `matches`, from 1; else 0.
template <typename Test>
std::int64_t findPosition(std::int64_t count, bool fromBack, Test matches) {
  for (std::int64_t i = 0; i < count; ++i)
    if (const std::int64_t at = fromBack ? count - 1 - i : i; matches(at))
      return at + 1;
  return 0;
}

bool holds(const char *set, std::int64_t size, char wanted) {
  return findPosition(size, false, [&](std::int64_t at) { return set[at] == wanted; }) != 0;
}

using Complex4Value = _Complex float;
using Complex8Value = _Complex double;

} // namespace

extern "C" {

// ---- Arrays ----

// For Cray pointers.
void _FortranAPointerAssociateScalar(gw_descriptor *pointer, char *target) {
  pointer->base = target;
}

// A device has no exception flags for NEAREST and its kin to raise.
std::uint32_t _FortranAMapException(std::uint32_t exceptions) { return exceptions; }
void _FortranAferaiseexcept(std::uint32_t /*exceptions*/) {}

bool _FortranAIsContiguous(const gw_descriptor *array) { return isContiguous(*array, array->rank); }
bool _FortranAIsContiguousUpTo(const gw_descriptor *array, int dimension) {
  return isContiguous(*array, dimension);
}

std::int64_t _FortranASize(const gw_descriptor *array, const char * /*file*/, int /*line*/) {
  return elementsOf(*array);
}

std::int64_t _FortranASizeDim(const gw_descriptor *array, int dimension, const char *file,
                              int line) {
  if (dimension < 1 || dimension > array->rank)
    fail(file, line, "the DIM argument is not a dimension of the array");
  return array->dimensions[dimension - 1].extent;
}

std::int64_t _FortranALboundDim(const gw_descriptor *array, int dimension, const char *file,
                                int line) {
  return _FortranASizeDim(array, dimension, file, line) == 0
             ? 1
             : array->dimensions[dimension - 1].lower;
}

void _FortranACopyInAssign(gw_descriptor *temporary, const gw_descriptor *variable,
                           const char *file, int line) {
  temporary->version = variable->version;
  temporary->type = variable->type;
  temporary->attribute = allocatableAttribute;
  temporary->extra = 0;
  allocateLike(*temporary, *variable, file, line);
  copyElements(*temporary, *variable);
}

void _FortranACopyOutAssign(const gw_descriptor *variable, gw_descriptor *temporary,
                            const char * /*file*/, int /*line*/) {
  if (variable)
    copyElements(*variable, *temporary);
  std::free(temporary->base);
  temporary->base = nullptr;
}

void _FortranAAssign(gw_descriptor *to, const gw_descriptor *from, const char *file, int line) {
  if (to->type == Structure)
    fail(file, line,
         "device code cannot assign this derived type; assign its components, or mark the "
         "procedure with `!$acc routine`");
  gw_descriptor copy{};
  _FortranACopyInAssign(&copy, from, file, line);
  if (to->attribute == allocatableAttribute && to->rank == from->rank && !fits(*to, *from)) {
    std::free(to->base);
    allocateLike(*to, *from, file, line);
  }
  _FortranACopyOutAssign(to, &copy, file, line);
}

void _FortranAAssignTemporary(gw_descriptor *to, const gw_descriptor *from, const char *file,
                              int line) {
  _FortranAAssign(to, from, file, line);
}

void _FortranATransferSize(gw_descriptor *result, const gw_descriptor *source,
                           const gw_descriptor *mold, const char *file, int line,
                           std::int64_t size) {
  gw_descriptor shape{};
  shape.element_bytes = mold->element_bytes;
  shape.rank = result->rank;
  shape.dimensions[0] = {1, size, 0};
  allocateLike(*result, shape, file, line);
  const std::int64_t each = source->element_bytes;
  const std::int64_t bytes = std::min(size * mold->element_bytes, elementsOf(*source) * each);
  for (std::int64_t i = 0; i < bytes; ++i)
    result->base[i] = elementAt(*source, i / each)[i % each];
}

void _FortranATransfer(gw_descriptor *result, const gw_descriptor *source,
                       const gw_descriptor *mold, const char *file, int line) {
  const std::int64_t each = std::max<std::int64_t>(mold->element_bytes, 1);
  const std::int64_t bytes = elementsOf(*source) * source->element_bytes;
  _FortranATransferSize(result, source, mold, file, line,
                        mold->rank == 0 ? 1 : (bytes + each - 1) / each);
}

float _FortranANorm2_4(const gw_descriptor *array, const char * /*file*/, int /*line*/,
                       int /*dimension*/) {
  return norm<float>(*array);
}
double _FortranANorm2_8(const gw_descriptor *array, const char * /*file*/, int /*line*/,
                        int /*dimension*/) {
  return norm<double>(*array);
}

// ---- Strings ----

int _FortranACharacterCompareScalar1(const unsigned char *left, const unsigned char *right,
                                     std::int64_t leftLength, std::int64_t rightLength) {
  for (std::int64_t i = 0; i < std::max(leftLength, rightLength); ++i) {
    const int a = i < leftLength ? left[i] : ' ';
    const int b = i < rightLength ? right[i] : ' ';
    if (a != b)
      return a < b ? -1 : 1;
  }
  return 0;
}

std::int64_t _FortranAIndex1(const char *text, std::int64_t length, const char *part,
                             std::int64_t partLength, bool fromBack) {
  return findPosition(length - partLength + 1, fromBack, [&](std::int64_t at) {
    return findPosition(partLength, false,
                        [&](std::int64_t i) { return text[at + i] != part[i]; }) == 0;
  });
}

std::int64_t _FortranAScan1(const char *text, std::int64_t length, const char *set,
                            std::int64_t size, bool fromBack) {
  return findPosition(length, fromBack,
                      [&](std::int64_t at) { return holds(set, size, text[at]); });
}

std::int64_t _FortranAVerify1(const char *text, std::int64_t length, const char *set,
                              std::int64_t size, bool fromBack) {
  return findPosition(length, fromBack,
                      [&](std::int64_t at) { return !holds(set, size, text[at]); });
}

void _FortranATrim(gw_descriptor *result, const gw_descriptor *string, const char *file, int line) {
  gw_descriptor kept{};
  __builtin_memcpy(&kept, string, offsetof(gw_descriptor, dimensions));
  kept.element_bytes = _FortranAVerify1(string->base, string->element_bytes, " ", 1, true);
  _FortranACopyInAssign(result, &kept, file, line);
}

// ---- Numbers ----

float _FortranAModReal4(float x, float divisor, const char * /*file*/, int /*line*/) {
  return remainderOf(x, divisor);
}
double _FortranAModReal8(double x, double divisor, const char * /*file*/, int /*line*/) {
  return remainderOf(x, divisor);
}
float _FortranAModuloReal4(float x, float divisor, const char * /*file*/, int /*line*/) {
  return modulo(x, divisor);
}
double _FortranAModuloReal8(double x, double divisor, const char * /*file*/, int /*line*/) {
  return modulo(x, divisor);
}

float _FortranAFPow4i(float base, std::int32_t exponent) { return power(base, exponent); }
float _FortranAFPow4k(float base, std::int64_t exponent) { return power(base, exponent); }
double _FortranAFPow8i(double base, std::int32_t exponent) { return power(base, exponent); }
double _FortranAFPow8k(double base, std::int64_t exponent) { return power(base, exponent); }
Complex4Value _FortranAcpowi(Complex4Value z, std::int32_t exponent) { return power(z, exponent); }
Complex4Value _FortranAcpowk(Complex4Value z, std::int64_t exponent) { return power(z, exponent); }
Complex8Value _FortranAzpowi(Complex8Value z, std::int32_t exponent) { return power(z, exponent); }
Complex8Value _FortranAzpowk(Complex8Value z, std::int64_t exponent) { return power(z, exponent); }

} // extern "C"
