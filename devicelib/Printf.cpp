// C's printf for device code, which prints what the host's does.
//
// The driver's own takes 32 arguments at most, lacks some conversions, returns no length, and loses
// text when its buffer is full. Here a thread makes the text itself.
#include "devicelib/Decimal.h"
#include "devicelib/Output.h"

using namespace gangway::device;

namespace {

/// One conversion of the format.
struct Field {
  bool isLeft = false;
  bool hasZeros = false;
  bool isAlternate = false;
  char positiveSign = 0; ///< A plus, a blank or none.
  int width = 0;
  int precision = -1;
  int bytes = sizeof(int); ///< Of an integer.
  char kind = 0;           ///< In lower case.
  bool isUpper = false;
  const std::uint64_t *argument = nullptr;
};

template <typename Value>
Value valueIn(const std::uint64_t *word) {
  Value value;
  __builtin_memcpy(static_cast<void *>(&value), word, sizeof value);
  return value;
}

int readNumber(const char *&next) {
  int number = 0;
  for (; *next >= '0' && *next <= '9'; ++next)
    number = (number * 10) + (*next - '0');
  return number;
}

class Printer {
public:
  Printer(std::int32_t stream, const std::uint64_t *arguments) : arguments(arguments) {
    text.stream = static_cast<std::uint16_t>(stream);
  }

  /// A text of several slots is made twice: to learn how many tickets it needs, and to send it.
  int print(const char *format) {
    run(format);
    if (count > 0)
      ticket = takeTickets((count + Text::capacity - 1) / Text::capacity);
    if (count > static_cast<int>(Text::capacity)) {
      isSending = true;
      text.length = count = taken = 0;
      run(format);
    }
    if (text.length > 0)
      send(text, ticket);
    return count;
  }

private:
  [[gnu::noinline]] void put(char letter, int times = 1) {
    for (; times > 0; --times, ++count) {
      if (text.isFull() && isSending)
        send(text, ticket++);
      if (!text.isFull())
        text.letters[text.length++] = letter;
    }
  }

  /// Puts a letter that is given in lower case.
  void putCased(char letter) {
    put(field.isUpper && letter >= 'a' ? static_cast<char>(letter - 'a' + 'A') : letter);
  }

  [[gnu::noinline]] void putDigits(std::uint64_t value, unsigned radix, int digits) {
    std::array<char, 22> reversed; // NOLINT(*-member-init): only `length` of them are read.
    int length = 0;
    for (; value != 0; value /= radix)
      reversed[length++] = "0123456789abcdef"[value % radix];
    put('0', digits - length);
    while (length > 0)
      putCased(reversed[--length]);
  }

  [[gnu::noinline]] static int digitsIn(std::uint64_t value, unsigned radix, int least) {
    int digits = 0;
    for (; value != 0; value /= radix)
      ++digits;
    return std::max(digits, least);
  }

  /// Puts what comes before a body of `length` letters. `run` adds the blanks after it.
  [[gnu::noinline]] void open(int length, char sign = 0, bool isHexadecimal = false) {
    const int spare = field.isLeft ? 0 : field.width - length - (sign != 0) - (2 * isHexadecimal);
    put(' ', field.hasZeros ? 0 : spare);
    put(sign, sign != 0);
    put('0', isHexadecimal);
    if (isHexadecimal)
      putCased('x');
    put('0', field.hasZeros ? spare : 0);
  }

  /// `step` is the size of a letter. With a precision, the string need not end with a zero.
  [[gnu::noinline]] void putString(const char *string, std::int64_t step, int most, char sign = 0) {
    int length = 0;
    while (length != most && string[length * step] != 0)
      ++length;
    field.hasZeros = false;
    open(length, sign);
    for (int i = 0; i < length; ++i)
      putCased(string[i * step]);
  }

  void putInteger() {
    const bool isSigned = field.kind == 'd' || field.kind == 'i';
    const int unused = 64 - (8 * field.bytes);
    const std::uint64_t high =
        (field.bytes == 8 ? *field.argument : valueIn<std::uint32_t>(field.argument)) << unused;
    const bool isNegative = isSigned && (high >> 63) != 0;
    const std::uint64_t value = (isNegative ? -high : high) >> unused;
    const bool isHexadecimal = field.kind == 'x' || field.kind == 'p';
    const unsigned radix = field.kind == 'o' ? 8 : 10 + (6 * isHexadecimal);
    int least = field.precision < 0 ? 1 : field.precision;
    if (field.isAlternate && radix == 8)
      least = std::max(least, digitsIn(value, radix, 0) + 1);
    field.hasZeros &= field.precision < 0;
    open(digitsIn(value, radix, least), isSigned ? signOf(isNegative) : '\0',
         isHexadecimal && value != 0 && (field.isAlternate || field.kind == 'p'));
    putDigits(value, radix, least);
  }

  [[nodiscard]] char signOf(bool isNegative) const { return isNegative ? '-' : field.positiveSign; }

  void putExponent(char letter, int exponent, int least) {
    putCased(letter);
    put(exponent < 0 ? '-' : '+');
    putDigits(__builtin_abs(exponent), 10, least);
  }

  void putHexadecimal(std::uint64_t bits, char sign) {
    constexpr int fractionDigits = 13;
    const int biased = static_cast<int>(bits >> 52);
    std::uint64_t value = (bits << 12 >> 12) | (std::uint64_t{biased != 0} << 52);
    const int exponent = value == 0 ? 0 : std::max(biased, 1) - 1023;
    const int digits = field.precision >= 0
                           ? field.precision
                           : fractionDigits - (std::min(std::countr_zero(value), 52) / 4);
    const int kept = std::min(digits, fractionDigits);
    if (const int dropped = 4 * (fractionDigits - kept); dropped > 0)
      value = (value + (std::uint64_t{1} << (dropped - 1)) - 1 + (value >> dropped & 1)) >> dropped;
    const bool hasPoint = digits > 0 || field.isAlternate;
    open(3 + hasPoint + digits + digitsIn(__builtin_abs(exponent), 10, 1), sign, true);
    putDigits(value >> (4 * kept), 16, 1);
    put('.', hasPoint);
    putDigits(value & ((std::uint64_t{1} << (4 * kept)) - 1), 16, kept);
    put('0', digits - kept);
    putExponent('p', exponent, 1);
  }

  void putDecimal(double magnitude, char sign) {
    Decimal decimal(magnitude);
    const bool isGeneral = field.kind == 'g';
    int decimals = field.precision < 0 ? 6 : field.precision;
    decimals = std::max(decimals - isGeneral, 0);
    decimal.roundAt((field.kind == 'f' ? 0 : decimal.exponent()) - decimals);
    const int exponent = decimal.exponent();
    const bool isPlain = field.kind == 'f' || (isGeneral && exponent >= -4 && exponent <= decimals);
    const int units = isPlain ? 0 : exponent; // The power of the digit before the point.
    if (isGeneral && isPlain)
      decimals -= exponent;
    while (isGeneral && !field.isAlternate && decimals > 0 &&
           decimal.digitAt(units - decimals) == 0)
      --decimals;
    const int first = std::max(exponent, units);
    const bool hasPoint = decimals > 0 || field.isAlternate;
    open(first - units + 1 + hasPoint + decimals +
             (isPlain ? 0 : 2 + digitsIn(__builtin_abs(exponent), 10, 2)),
         sign);
    for (int power = first; power >= units - decimals; --power) {
      put(static_cast<char>('0' + decimal.digitAt(power)));
      put('.', hasPoint && power == units);
    }
    if (!isPlain)
      putExponent('e', exponent, 2);
  }

  [[gnu::noinline]] void putReal() {
    const std::uint64_t bits = *field.argument << 1 >> 1;
    const char sign = signOf(bits != *field.argument);
    if (bits >> 52 == 0x7ff)
      putString(bits << 12 ? "nan" : "inf", 1, -1, sign);
    else if (field.kind == 'a')
      putHexadecimal(bits, sign);
    else
      putDecimal(std::bit_cast<double>(bits), sign);
  }

  /// Reads `N$`, which numbers an argument as POSIX allows. Null if that is not next.
  [[gnu::noinline]] const std::uint64_t *readNumbered(const char *&next) const {
    const char *after = next;
    const int number = readNumber(after);
    if (*after != '$')
      return nullptr;
    next = after + 1;
    return &arguments[number - 1];
  }

  [[gnu::noinline]] int readSize(const char *&next) {
    if (*next != '*')
      return readNumber(next);
    const std::uint64_t *numbered = readNumbered(++next);
    return valueIn<int>(numbered ? numbered : &arguments[taken++]);
  }

  /// `next` is just after the percent sign, and is left at the conversion's letter.
  void readField(const char *&next) {
    field = {.argument = readNumbered(next)};
    for (;; ++next) {
      if (*next == '-')
        field.isLeft = true;
      else if (*next == '0')
        field.hasZeros = true;
      else if (*next == '#')
        field.isAlternate = true;
      else if (*next == '+' || *next == ' ')
        field.positiveSign = std::max(field.positiveSign, *next);
      else if (*next != '\'')
        break;
    }
    const int width = readSize(next);
    field.isLeft |= width < 0;
    field.width = __builtin_abs(width);
    if (*next == '.')
      field.precision = std::max(readSize(++next), -1);
    for (; *next == 'h' || *next == 'l' || *next == 'z' || *next == 'j' || *next == 't'; ++next)
      field.bytes = *next == 'h' ? field.bytes / 2 : 8;
    field.isUpper = *next >= 'A' && *next <= 'Z';
    field.kind = static_cast<char>(field.isUpper ? *next - 'A' + 'a' : *next);
    if (!field.argument && field.kind != '%')
      field.argument = &arguments[taken++];
  }

  void putField() {
    const auto pointer = [&] { return valueIn<char *>(field.argument); };
    switch (field.kind) {
    case 'a':
    case 'e':
    case 'f':
    case 'g': return putReal();
    case 'c': open(1); return put(valueIn<char>(field.argument));
    case 's':
      return pointer()
                 ? putString(pointer(), field.bytes == 8 ? sizeof(wchar_t) : 1, field.precision)
                 : putString("(null)", 1, -1);
    case 'n':
      for (int i = 0; i < field.bytes; ++i)
        pointer()[i] = static_cast<char>(std::int64_t{count} >> (8 * i));
      return;
    case '%': return put('%');
    case 'p':
      if (!pointer())
        return putString("(nil)", 1, -1);
      field.bytes = sizeof(void *);
      [[fallthrough]];
    default: return putInteger();
    }
  }

  [[gnu::noinline]] void run(const char *next) {
    for (; *next != 0; ++next) {
      if (*next != '%') {
        put(*next);
        continue;
      }
      readField(++next);
      if (*next == 0)
        return;
      const int start = count;
      putField();
      put(' ', field.width - (count - start));
    }
  }

  const std::uint64_t *arguments;
  Text text;
  Field field;
  int taken = 0; ///< Of the arguments.
  int count = 0; ///< Of the letters.
  std::uint32_t ticket = 0;
  bool isSending = false;
};

} // namespace

[[gnu::noinline]] std::int32_t gw_print(std::int32_t stream, const char *format,
                                        const std::uint64_t *arguments) {
  return Printer(stream, arguments).print(format);
}
