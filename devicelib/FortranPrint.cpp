// List-directed output and STOP in device code. A statement gathers its line and prints it at
// once, so that the lines of different threads do not mix.
#include "abi/gangway_output.h"
#include "abi/gangway_simt.h"
#include "devicelib/Fortran.h"

#include <array>
#include <bit>
#include <cstdlib>
#include <utility>

using namespace gangway::device;

namespace {

/// A null Line, when the device's heap is full, prints as it goes.
struct Line {
  alignas(std::uint64_t) std::array<char, sizeof(gw_output_slot::text)> text;
  std::uint32_t length;
  bool afterString;
};

/// `text` is aligned, and has room for a zero after its `bytes`.
[[gnu::noinline]] void send(char *text, std::uint32_t bytes) {
  const gw_output *output = gw_simt_output();
  if (!output || !output->slots) {
    text[bytes] = '\0';
    std::printf("%s", text);
    return;
  }
  const std::uint32_t ticket = __atomic_fetch_add(output->tickets, 1, __ATOMIC_RELAXED);
  volatile gw_output_slot &slot = output->slots[ticket % GW_OUTPUT_SLOTS];
  // Each look at the host's memory crosses the bus, which the threads that have room need.
  for (std::uint32_t ahead = 0; (ahead = ticket - slot.turn) != 0;)
    for (const std::int64_t end = gw_simt_cycles() + (std::int64_t{64} * ahead);
         gw_simt_cycles() < end;) {
    }
  for (std::size_t i = 0; i * 8 < bytes; ++i)
    slot.text[i] =
        valueAt<std::uint64_t>(static_cast<char *>(__builtin_assume_aligned(text, 8)) + (i * 8));
  slot.bytes = bytes;
  gw_simt_fence(GW_FENCE_SYSTEM);
  slot.turn = ticket + 1;
}

[[gnu::noinline]] void put(Line *line, char character) {
  if (!line) {
    alignas(std::uint64_t) std::array<char, 8> alone{character};
    send(alone.data(), 1);
    return;
  }
  line->text[line->length++] = character;
  if (character == '\n' || line->length + 1 == line->text.size())
    send(line->text.data(), std::exchange(line->length, 0));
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

/// The exact decimal digits of a double, as a whole number in base 10^9 times a power of ten.
class Decimal {
public:
  explicit Decimal(double magnitude) {
    const auto bits = std::bit_cast<std::uint64_t>(magnitude);
    const int biased = static_cast<int>(bits >> 52U);
    const std::uint64_t hidden = std::uint64_t{1} << 52U;
    append((bits & (hidden - 1)) | (biased != 0 ? hidden : 0));
    int power = (biased != 0 ? biased : 1) - 1075;
    for (; power > 0; --power)
      multiply(2);
    for (; power < 0; ++power, --scale)
      multiply(5);
  }

  /// Rounds to `count` digits. `exponent` becomes the power of ten of the first.
  std::uint64_t round(int count, int &exponent) const {
    int top = (size * 9) - 1;
    while (digit(top) == 0)
      --top;
    std::uint64_t kept = 0;
    std::uint64_t limit = 1;
    for (int i = 0; i < count; ++i, limit *= 10)
      kept = (kept * 10) + digit(top - i);
    kept += digit(top - count) >= 5 ? 1 : 0;
    exponent = top + scale + (kept == limit ? 1 : 0);
    return kept == limit ? kept / 10 : kept;
  }

private:
  static constexpr std::uint32_t base = 1'000'000'000;

  void append(std::uint64_t carry) {
    for (; carry != 0; carry /= base)
      limbs[size++] = static_cast<std::uint32_t>(carry % base);
  }
  void multiply(std::uint64_t factor) {
    std::uint64_t carry = 0;
    for (int i = 0; i < size; ++i, carry /= base) {
      carry += limbs[i] * factor;
      limbs[i] = static_cast<std::uint32_t>(carry % base);
    }
    append(carry);
  }
  [[nodiscard]] std::uint32_t digit(int position) const {
    std::uint32_t limb = position < 0 ? 0 : limbs[position / 9];
    for (int i = position % 9; i > 0; --i)
      limb /= 10;
    return limb % 10;
  }

  std::array<std::uint32_t, 88> limbs{};
  int size = 0;
  int scale = 0;
};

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
  int exponent = 0;
  const std::uint64_t digits =
      value == 0 ? 0 : Decimal(__builtin_fabs(value)).round(count, exponent);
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
    line->length = 0;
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
