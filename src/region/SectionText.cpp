#include "region/SectionText.h"

#include "nest/Operations.h"

#include <llvm/ADT/StringExtras.h>

using namespace llvm;

namespace gangway {
namespace {

std::optional<std::string> nameOf(const Region &region, const Value *atom) {
  while (isa<CastInst>(atom))
    atom = cast<CastInst>(atom)->getOperand(0);
  const Input *input = region.inputOf(atom);
  if (input && input->capture && input->capture->variable.kind == Variable::Kind::Scalar)
    return input->capture->variable.name;
  return std::nullopt;
}

std::optional<std::string> textOf(const Region &region, const Polynomial &number) {
  std::string added;
  std::string subtracted;
  for (const auto &[monomial, factor] : reverse(number.terms())) {
    std::vector<std::string> parts;
    if (std::abs(factor) != 1 || monomial.empty())
      parts.push_back(std::to_string(std::abs(factor)));
    for (const Polynomial::Atom &atom : monomial) {
      const std::optional<std::string> name = nameOf(region, atom.value);
      if (!name)
        return std::nullopt;
      parts.push_back(*name);
    }
    if (factor < 0)
      subtracted += "-" + join(parts, "*");
    else
      added += (added.empty() ? "" : "+") + join(parts, "*");
  }
  return added + subtracted;
}

/// The greatest or, with a `sign` of -1, the least of `bounds`, if that is the same for all sizes.
std::optional<Polynomial> outermostOf(ArrayRef<Polynomial> bounds, std::int64_t sign) {
  const auto *found = find_if(bounds, [&](const Polynomial &candidate) {
    return all_of(bounds, [&](const Polynomial &other) {
      const Polynomial lead = (candidate - other) * Polynomial(sign);
      return all_of(lead.terms(),
                    [](const auto &term) { return term.first.empty() || term.second > 0; }) &&
             lead.evaluate([](const Polynomial::Atom &) { return 1; }) >= 0;
    });
  });
  return found == bounds.end() ? std::nullopt : std::optional(*found);
}

/// Recovers the subscripts of a footprint from the declared shape of its variable.
class Subscripts {
public:
  Subscripts(Facts &facts, const DataDecision &data)
      : facts(facts), region(facts.nest.region), capture(*data.capture), variable(capture.variable),
        fortran(region.construct.language == Language::Fortran),
        dimensions(std::max<size_t>(
            {variable.rank, variable.extents.size(), variable.kind == Variable::Kind::Pointer})) {
    if (data.extent != DataDecision::Extent::Footprint || !findStrides())
      return;
    for (const Reach &reach : data.footprint.reaches)
      include(reach);
  }

  [[nodiscard]] std::string text() const {
    const SmallVector<std::string> parts(
        map_range(dimensions, [&](const Dimension &each) { return rangeOf(each); }));
    if (parts.empty())
      return "";
    return fortran ? "(" + join(parts, ",") + ")" : "[" + join(reverse(parts), "][") + "]";
  }

private:
  struct Dimension {
    Polynomial stride; ///< One term.
    std::optional<Polynomial> lowerBound, extent;
    bool isUnknown = false;
    std::vector<Polynomial> firsts, lasts; ///< Of each reach, from 0.
  };

  std::optional<Polynomial> input(function_ref<bool(const Input &)> wanted) const {
    for (CallInst *call : operationsIn(facts.nest.function, Operation::Input))
      if (wanted(*region.inputOf(call)))
        return facts.polynomials.of(call);
    return std::nullopt;
  }

  [[nodiscard]] std::optional<Polynomial> fieldOf(std::uint64_t field, unsigned dimension) const {
    return input([&](const Input &each) {
      return variable.kind == Variable::Kind::Descriptor && each.capture == &capture &&
             each.offset == descriptor::offsetOf(field, dimension);
    });
  }

  [[nodiscard]] std::optional<Polynomial> declared(ArrayRef<Value *> list, size_t dimension) const {
    Value *value =
        dimension < list.size() ? list[fortran ? dimension : list.size() - 1 - dimension] : nullptr;
    if (isa_and_nonnull<ConstantInt>(value))
      return facts.polynomials.of(value);
    return input([&](const Input &each) { return value && each.value == value; });
  }

  /// The fastest dimension comes first.
  bool findStrides() {
    std::optional<Polynomial> stride(static_cast<std::int64_t>(variable.element.bytes));
    for (const auto [index, dimension] : enumerate(dimensions)) {
      if (const std::optional<Polynomial> given = fieldOf(descriptor::stride, index))
        stride = given;
      if (!stride || stride->isZero())
        return false;
      dimension.stride = *stride;
      dimension.lowerBound = fortran ? fieldOf(descriptor::lowerBound, index) : Polynomial();
      if (!dimension.lowerBound)
        dimension.lowerBound = declared(capture.lowerBounds, index);
      std::optional<Polynomial> &extent = dimension.extent;
      extent = fieldOf(descriptor::extent, index);
      extent = extent ? extent : declared(capture.extents, index);
      stride = extent ? std::optional(*stride * *extent) : std::nullopt;
    }
    return true;
  }

  /// Takes from `offset` the multiples of `stride`, and returns how many they are.
  Polynomial takeMultiples(Polynomial &offset, const Polynomial &stride) const {
    const auto &[atoms, factor] = *stride.terms().begin();
    Polynomial candidates = offset;
    for (const Polynomial::Atom &atom : atoms)
      candidates = candidates.dividedBy(atom);
    Polynomial count;
    bool restHasNames = false;
    for (const auto &[monomial, times] : reverse(candidates.terms())) {
      // What is left for a faster subscript is not negative, unless it is added to a variable.
      Polynomial term(monomial.empty()
                          ? divideFloorSigned(times + (restHasNames ? factor / 2 : 0), factor)
                          : times / factor);
      for (const Polynomial::Atom &atom : monomial)
        term = term * Polynomial(atom);
      count = count + term;
      restHasNames |= times % factor != 0 && !monomial.empty() && facts.host.has(monomial[0].value);
    }
    offset = offset - count * stride;
    return count;
  }

  /// The comparison takes every unknown to be positive.
  Polynomial extreme(Polynomial subscript, const Extents &extents, bool greatest) const {
    for (const auto &[loop, trips] : extents) {
      const bool rises = facts.host.sample(subscript.coefficient(loop->counter)) > 0;
      subscript =
          subscript.with(loop->counter, rises == greatest ? trips - Polynomial(1) : Polynomial());
    }
    return subscript;
  }

  void include(const Reach &reach) {
    Polynomial firstByte = reach.offset;
    Polynomial lastByte = firstByte;
    if (reach.access->bytes > variable.element.bytes)
      lastByte = lastByte + Polynomial(static_cast<std::int64_t>(reach.access->bytes) - 1);
    for (Dimension &dimension : reverse(dimensions)) {
      const Polynomial first =
          extreme(takeMultiples(firstByte, dimension.stride), reach.extents, false);
      const Polynomial last =
          extreme(takeMultiples(lastByte, dimension.stride), reach.extents, true);
      dimension.firsts.push_back(first);
      dimension.lasts.push_back(last);
    }
    for (size_t index = 0; index + 1 < dimensions.size(); ++index)
      carry(dimensions[index], dimensions[index + 1]);
  }

  /// One loop may run through many rows. This gives them to the slower subscript.
  void carry(Dimension &faster, Dimension &slower) const {
    slower.isUnknown |= faster.isUnknown;
    if (!faster.extent || faster.extent->terms().size() != 1)
      return;
    const Polynomial one(1);
    const Polynomial &first = faster.firsts.back();
    Polynomial &last = faster.lasts.back();
    Polynomial rest = last + one;
    const Polynomial rows = takeMultiples(rest, *faster.extent);
    if (first.isZero() && rest.isZero() && !rows.isZero()) {
      last = *faster.extent - one;
      slower.lasts.back() = slower.lasts.back() + rows - one;
    } else if (first.asConstant().value_or(0) < 0 ||
               (last - *faster.extent).asConstant().value_or(-1) >= 0) {
      faster.isUnknown = slower.isUnknown = true;
    }
  }

  [[nodiscard]] std::string rangeOf(const Dimension &dimension) const {
    const std::optional<Polynomial> first = outermostOf(dimension.firsts, -1);
    const std::optional<Polynomial> last = outermostOf(dimension.lasts, 1);
    if (!first || !last || !dimension.lowerBound || dimension.isUnknown)
      return ":";
    const auto lower = textOf(region, *first + *dimension.lowerBound);
    const auto upper =
        textOf(region, fortran ? *last + *dimension.lowerBound : *last - *first + Polynomial(1));
    if (!lower || !upper)
      return ":";
    const auto shown = [&](const std::string &text) { return text.empty() ? "0" : text; };
    return (fortran ? shown(*lower) : *lower) + ":" + shown(*upper);
  }

  Facts &facts;
  const Region &region;
  const Capture &capture;
  const Variable &variable;
  bool fortran;
  std::vector<Dimension> dimensions;
};

} // namespace

std::string sectionText(Facts &facts, const DataDecision &data) {
  const TypeLayout::Member *member = data.capture->member;
  return data.capture->variable.name +
         (member && member->isDynamic() ? "" : Subscripts(facts, data).text());
}

} // namespace gangway
