// Where a type keeps the addresses of data, as front ends tell the middle end.
//
// The addresses of functions, of tables of virtual functions and of the descriptions of Fortran's
// types are the same on both sides, so they are not listed.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace gangway {

/// The type of a scalar, or of the innermost elements of an array or of a pointer's target.
struct ElementType {
  /// `Logical` is true when non-zero, and stores true as 1. `Other` is a structure or a string.
  enum class Category : std::uint8_t { Other, Signed, Unsigned, Logical, Real, Complex };
  Category category = Category::Other;
  std::uint64_t bytes = 0; ///< 0 when not a constant.
  /// Two reals have 16 bytes, and two have 2. This is quadruple precision and not `long double`, or
  /// bfloat and not half precision. So are the parts of a complex number.
  bool isSecondFormat = false;
};

struct TypeLayout {
  /// See gw_member, which it fills.
  struct Member {
    enum class Kind : std::uint8_t {
      Pointer, ///< Or the descriptor of a Fortran pointer.
      End,     ///< A pointer that seems to end the range which the member before it starts.
      Overlaid,
      Count, ///< The second word of a std::shared_ptr.
      Structure,
      Allocatable,
      Vector,
      Span, ///< Also a reference or a smart pointer, which spans one object.
    };
    Kind kind = Kind::Pointer;
    std::string name{}; ///< Empty for a base class, and where the type is itself the pointer.
    std::uint64_t offset = 0, bytes = 0;
    std::uint64_t count = 1;        ///< So many lie in a row.
    std::uint64_t elementBytes = 0; ///< Of what it leads to, or 0 if that is unknown.
    std::uint64_t length = 0;       ///< See gw_member::length.
    bool leadsToNumbers = false;
    /// A plain pointer to a class with virtual functions. It leads to one object if that is of a
    /// derived class. `elementBytes` is then 0 for an abstract class.
    bool leadsToBase = false;
    /// In the same table, that of a Structure, or else of the elements that it leads to. It is -1
    /// if those hold no addresses, or lie behind too many pointers.
    int layout = -1;
    /// Of an allocatable that holds numbers.
    ElementType element{};
    unsigned rank = 0;

    /// Whether the member tells how much data it leads to.
    [[nodiscard]] bool hasExtent() const { return owns() || kind == Kind::Span; }
    /// Whether a construct may bring the data that it leads to.
    [[nodiscard]] bool isFollowed() const { return hasExtent() || leadsToBase; }
    /// Whether it leads to one object, which may be of a derived class.
    [[nodiscard]] bool isDynamic() const {
      return kind == Kind::Span && bytes == sizeof(void *) && length == 0;
    }
    [[nodiscard]] bool isAllocatableOfNumbers() const { return element.bytes > 0; }
    /// Whether a copy of the object has a copy of that data too.
    [[nodiscard]] bool owns() const { return kind == Kind::Allocatable || kind == Kind::Vector; }
  };
  std::uint64_t bytes = 0;
  std::vector<Member> members; ///< In the order of their offsets. No two overlap.
  std::string name{};          ///< Tells a front end which it has listed already; not encoded.
};

/// An entry of Directive::layouts, or none for a type that holds no addresses.
struct LayoutRef {
  int index = -1;
  std::shared_ptr<const std::vector<TypeLayout>> table{}; ///< Set by decode().

  explicit operator bool() const { return index >= 0; }
  const TypeLayout *operator->() const { return &(*table)[index]; }
  [[nodiscard]] LayoutRef of(const TypeLayout::Member &member) const {
    return {member.layout, table};
  }
};

} // namespace gangway
