// List-directed output and STOP in device code. A statement gathers its line and prints it at
// once, so that the lines of different threads do not mix.
#include "devicelib/Decimal.h"
#include "devicelib/Fortran.h"
#include "devicelib/Output.h"

#include <array>
#include <cstdlib>

using namespace gangway::device;

namespace {

/// A null Line, when the device's heap is full, prints as it goes.
struct Line {
  Text text;
  bool afterString;
};

[[gnu::noinline]] void put(Line *line, char character) {
  Text alone; // NOLINT(*-member-init): only `length` of its letters are read.
  Text &text = line ? line->text : alone;
  text.letters[text.length++] = character;
  if (!line || character == '\n' || text.isFull())
    send(text, takeTickets(1));
}

void put(Line *line, const char *text) {
  while (*text != '\0')
    put(line, *text++);
}

/// Strings follow each other with no blank between.
void beginItem(Line *line, bool isString) {
  if (!line || !isString || !line->afterString)
    put(line, ' ');
  if (line)
    line->afterString = isString;
}

[[gnu::noinline]] void putDigits(Line *line, std::uint64_t value, int atLeast) {
  std::array<char, 20> digits{};
  int count = 0;
  for (; value != 0 || count < atLeast; value /= 10)
    digits[count++] = static_cast<char>('0' + (value % 10));
  while (count > 0)
    put(line, digits[--count]);
}

[[gnu::noinline]] void putReal(Line *line, double value, int count) {
  if (__builtin_isnan(value)) {
    put(line, "NaN");
    return;
  }
  if (__builtin_signbit(value))
    put(line, '-');
  if (__builtin_isinf(value)) {
    put(line, "Inf");
    return;
  }
  Decimal decimal(__builtin_fabs(value));
  decimal.roundAt(decimal.exponent() + 1 - count);
  const int exponent = decimal.exponent();
  std::uint64_t digits = 0;
  for (int i = 0; i < count; ++i)
    digits = (digits * 10) + decimal.digitAt(exponent - i);
  const bool plain = exponent >= -1 && exponent < count - 1;
  const int decimals = count - 1 - (plain ? exponent : 0);
  std::uint64_t unit = 1;
  for (int i = 0; i < decimals; ++i)
    unit *= 10;
  putDigits(line, digits / unit, 1);
  put(line, '.');
  putDigits(line, digits % unit, decimals);
  if (!plain) {
    put(line, exponent < 0 ? "E-" : "E+");
    putDigits(line, exponent < 0 ? -exponent : exponent, 2);
  }
}

constexpr int singleDigits = 7;
constexpr int doubleDigits = 16;

bool outputInteger(Line *line, std::int64_t value) {
  beginItem(line, false);
  if (value < 0)
    put(line, '-');
  const auto bits = static_cast<std::uint64_t>(value);
  putDigits(line, value < 0 ? -bits : bits, 1);
  return true;
}

bool outputReal(Line *line, double value, int count) {
  beginItem(line, false);
  putReal(line, value, count);
  return true;
}

bool outputComplex(Line *line, double real, double imaginary, int count) {
  beginItem(line, false);
  put(line, '(');
  putReal(line, real, count);
  put(line, ',');
  putReal(line, imaginary, count);
  put(line, ')');
  return true;
}

bool outputLogical(Line *line, bool value) {
  beginItem(line, false);
  put(line, value ? 'T' : 'F');
  return true;
}

bool outputString(Line *line, const char *text, std::int64_t length) {
  beginItem(line, true);
  for (std::int64_t i = 0; i < length; ++i)
    put(line, text[i]);
  return true;
}

std::int64_t integerAt(const char *address, std::int64_t bytes) {
  switch (bytes) {
  case 1: return valueAt<std::int8_t>(address);
  case 2: return valueAt<std::int16_t>(address);
  case 4: return valueAt<std::int32_t>(address);
  default: return valueAt<std::int64_t>(address);
  }
}

bool outputElement(Line *line, const gw_descriptor &array, const char *at) {
  if (array.type >= Integer1 && array.type <= Integer8)
    return outputInteger(line, integerAt(at, array.element_bytes));
  if (array.type == Logical1 || (array.type >= Logical2 && array.type <= Logical8))
    return outputLogical(line, integerAt(at, array.element_bytes) != 0);
  switch (array.type) {
  case Real4: return outputReal(line, valueAt<float>(at), singleDigits);
  case Real8: return outputReal(line, valueAt<double>(at), doubleDigits);
  case Complex4:
    return outputComplex(line, valueAt<float>(at), valueAt<float>(at + 4), singleDigits);
  case Complex8:
    return outputComplex(line, valueAt<double>(at), valueAt<double>(at + 8), doubleDigits);
  case Character: return outputString(line, at, array.element_bytes);
  default: fail(nullptr, 0, "a value of this type cannot be printed on the device");
  }
}

} // namespace

extern "C" {

Line *_FortranAioBeginExternalListOutput(int unit, const char *file, int number) {
  if (unit != 6 && unit != 0)
    fail(file, number, "device code cannot write to a file; write to unit *");
  auto *line = static_cast<Line *>(std::malloc(sizeof(Line)));
  if (line) {
    line->text.length = 0;
    line->text.stream = unit == 0 ? GW_STANDARD_ERROR : GW_STANDARD_OUTPUT;
    line->afterString = false;
  }
  return line;
}

int _FortranAioEndIoStatement(Line *line) {
  put(line, '\n');
  std::free(line);
  return 0;
}

bool _FortranAioOutputInteger8(Line *line, std::int8_t n) { return outputInteger(line, n); }
bool _FortranAioOutputInteger16(Line *line, std::int16_t n) { return outputInteger(line, n); }
bool _FortranAioOutputInteger32(Line *line, std::int32_t n) { return outputInteger(line, n); }
bool _FortranAioOutputInteger64(Line *line, std::int64_t n) { return outputInteger(line, n); }
bool _FortranAioOutputReal32(Line *line, float x) { return outputReal(line, x, singleDigits); }
bool _FortranAioOutputReal64(Line *line, double x) { return outputReal(line, x, doubleDigits); }
bool _FortranAioOutputComplex32(Line *line, float real, float imaginary) {
  return outputComplex(line, real, imaginary, singleDigits);
}
bool _FortranAioOutputComplex64(Line *line, double real, double imaginary) {
  return outputComplex(line, real, imaginary, doubleDigits);
}
bool _FortranAioOutputLogical(Line *line, bool value) { return outputLogical(line, value); }
bool _FortranAioOutputAscii(Line *line, const char *text, std::int64_t length) {
  return outputString(line, text, length);
}

bool _FortranAioOutputDescriptor(Line *line, const gw_descriptor *array) {
  for (std::int64_t i = 0; i < elementsOf(*array); ++i)
    outputElement(line, *array, elementAt(*array, i));
  return true;
}

[[noreturn]] void _FortranAStopStatement(int code, bool isError, bool quiet) {
  if (!quiet)
    std::printf("Fortran %s in device code: code %d\n", isError ? "ERROR STOP" : "STOP", code);
  __builtin_trap();
}

[[noreturn]] void _FortranAExit(int code) { _FortranAStopStatement(code, false, false); }
[[noreturn]] void _FortranAAbort() { __builtin_trap(); }

[[noreturn]] void _FortranAStopStatementText(const char *text, std::int64_t length, bool isError,
                                             bool quiet) {
  if (!quiet) {
    Line line{};
    put(&line, isError ? "Fortran ERROR STOP in device code:" : "Fortran STOP in device code:");
    outputString(&line, text, length);
    put(&line, '\n');
  }
  __builtin_trap();
}

[[noreturn]] void _FortranAReportFatalUserError(const char *text, const char *file, int line) {
  fail(file, line, text);
}

} // extern "C"
