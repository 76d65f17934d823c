// Subscripts and addresses as polynomials over 64-bit integers.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/IRBuilder.h>

#include <map>
#include <optional>
#include <set>
#include <vector>

namespace gangway {

class Polynomial {
public:
  /// An integer that cannot be taken apart, read as signed. `order` makes results repeatable.
  struct Atom {
    unsigned order;
    llvm::Value *value;
    auto operator<=>(const Atom &other) const { return order <=> other.order; }
    bool operator==(const Atom &other) const = default;

    /// Bits of `order`, for the atom's value in another iteration and for one that helps define it.
    static constexpr unsigned twin = 1U << 31U, helper = 1U << 30U;
  };
  using Monomial = std::vector<Atom>;

  Polynomial() = default;
  explicit Polynomial(std::int64_t constant) { add({}, constant); }
  explicit Polynomial(Atom atom) { add({atom}, 1); }

  Polynomial operator+(const Polynomial &other) const;
  Polynomial operator-(const Polynomial &other) const { return *this + other * Polynomial(-1); }
  Polynomial operator*(const Polynomial &other) const;
  bool operator==(const Polynomial &other) const = default;

  [[nodiscard]] const std::map<Monomial, std::int64_t> &terms() const { return factors; }
  [[nodiscard]] bool isZero() const { return factors.empty(); }
  [[nodiscard]] std::optional<std::int64_t> asConstant() const;
  [[nodiscard]] std::int64_t constantTerm() const;
  /// The polynomial is `coefficient(atom) * atom + without(atom)`.
  [[nodiscard]] Polynomial coefficient(const llvm::Value *atom) const;
  [[nodiscard]] Polynomial without(const llvm::Value *atom) const;
  /// With `replacement` in the place of `atom`.
  [[nodiscard]] Polynomial with(const llvm::Value *atom, const Polynomial &replacement) const;
  [[nodiscard]] Polynomial map(llvm::function_ref<Polynomial(const Atom &)> replacementOf) const;
  /// The terms that hold `atom`, with one less of it.
  [[nodiscard]] Polynomial dividedBy(const Atom &atom) const;
  [[nodiscard]] std::set<Atom> atoms() const;
  [[nodiscard]] bool allAtoms(llvm::function_ref<bool(llvm::Value *)> holds) const;

  [[nodiscard]] std::int64_t evaluate(llvm::function_ref<std::int64_t(const Atom &)> valueOf) const;
  llvm::Value *emit(llvm::IRBuilderBase &builder,
                    llvm::function_ref<llvm::Value *(llvm::Value *)> valueOf) const;

private:
  void add(const Monomial &monomial, std::int64_t factor);

  std::map<Monomial, std::int64_t> factors;
};

/// Takes values apart. Narrow arithmetic is followed only where it is marked as not wrapping.
class Polynomials {
public:
  struct Address {
    llvm::Value *root;
    Polynomial offset; ///< In bytes.
  };

  /// Of an integer of at most 64 bits, read as signed.
  Polynomial of(llvm::Value *value);
  /// One that equals a narrower integer, but for multiples of the number at which that wraps.
  Polynomial unwrapped(llvm::Value *value);
  Address addressOf(llvm::Value *pointer);

private:
  std::optional<Polynomial> expand(llvm::Value *value);

  llvm::DenseMap<llvm::Value *, Polynomial> known;
  unsigned atoms = 0;
};

} // namespace gangway
