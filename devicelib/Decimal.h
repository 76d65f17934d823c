// The conversion of a double to decimal digits, for printing in both languages.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

namespace gangway::device {

/// The exact decimal digits of a double, as a whole number in base 10^9 times a power of ten.
class Decimal {
public:
  [[gnu::noinline]] explicit Decimal(double magnitude) {
    const auto bits = std::bit_cast<std::uint64_t>(magnitude);
    const int biased = static_cast<int>(bits >> 52U);
    const std::uint64_t hidden = std::uint64_t{1} << 52U;
    append((bits & (hidden - 1)) | (biased != 0 ? hidden : 0));
    int power = size == 0 ? 0 : (biased != 0 ? biased : 1) - 1075;
    for (; power > 0; --power)
      multiply(2);
    for (; power < 0; ++power, --scale)
      multiply(5);
  }

  /// The power of ten of the first digit; 0 for zero.
  [[nodiscard]] int exponent() const {
    int top = (size * 9) - 1;
    while (top >= 0 && digit(top) == 0)
      --top;
    return top < 0 ? 0 : top + scale;
  }

  /// The digit that counts ten to the `power`.
  [[nodiscard]] std::uint32_t digitAt(int power) const { return digit(power - scale); }

  /// Rounds at the digit for `power`, with a tie going to even. Later digits then mean nothing.
  void roundAt(int power) {
    const int position = power - scale;
    bool isAboveTie = digit(position - 1) > 5 || digit(position) % 2 != 0;
    for (int below = std::min(position - 2, size * 9); below >= 0 && !isAboveTie; --below)
      isAboveTie = digit(below) != 0;
    if (digit(position - 1) < 5 || !isAboveTie)
      return;
    std::uint32_t carry = 1;
    for (int i = position % 9; i > 0; --i)
      carry *= 10;
    for (int i = position / 9; carry != 0; ++i) {
      size = std::max(size, i + 1);
      limbs[i] += carry;
      carry = limbs[i] / base;
      limbs[i] %= base;
    }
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
  [[nodiscard, gnu::noinline]] std::uint32_t digit(int position) const {
    std::uint32_t limb = position < 0 || position >= size * 9 ? 0 : limbs[position / 9];
    for (int i = position % 9; i > 0; --i)
      limb /= 10;
    return limb % 10;
  }

  std::array<std::uint32_t, 88> limbs{};
  int size = 0;
  int scale = 0;
};

} // namespace gangway::device
