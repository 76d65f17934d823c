#include "plan/SectionText.h"

using namespace llvm;

namespace gangway {
namespace {

/// The bound of `offset` over the loops, taking every unknown to be positive.
Polynomial extreme(Facts &facts, Polynomial offset, const CountedLoop *loop, bool greatest) {
  for (; loop; loop = loop->parent) {
    const Polynomial step = offset.coefficient(loop->counter);
    offset = offset.without(loop->counter);
    if ((facts.host.sample(step) > 0) == greatest)
      offset = offset + step * (facts.host.tripsOf(*loop) - Polynomial(1));
  }
  return offset;
}

std::optional<std::string> nameOf(const Region &region, const Value *atom) {
  while (isa<CastInst>(atom))
    atom = cast<CastInst>(atom)->getOperand(0);
  const Input *input = region.inputOf(atom);
  if (input && input->capture && input->capture->variable.kind == Variable::Kind::Scalar)
    return input->capture->variable.name;
  return std::nullopt;
}

/// Of `bytes` divided by `unit`.
std::optional<std::string> textOf(const Region &region, const Polynomial &bytes,
                                  std::int64_t unit) {
  std::string added;
  std::string subtracted;
  for (const auto &[monomial, factor] : reverse(bytes.terms())) {
    if (factor % unit != 0)
      return std::nullopt;
    std::vector<std::string> parts;
    if (std::abs(factor) != unit || monomial.empty())
      parts.push_back(std::to_string(std::abs(factor) / unit));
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

std::string footprintText(Facts &facts, const ImplicitData &data, bool fortran) {
  std::optional<Polynomial> first;
  std::optional<Polynomial> end;
  for (const Access *access : data.footprint.accesses) {
    const Polynomial least = extreme(facts, *access->offset, access->loop, false);
    const Polynomial past = extreme(facts, *access->offset, access->loop, true) +
                            Polynomial(static_cast<std::int64_t>(access->bytes));
    if (!first || facts.host.sample(least - *first) < 0)
      first = least;
    if (!end || facts.host.sample(past - *end) > 0)
      end = past;
  }
  const Variable &variable = data.capture->variable;
  const auto unit = static_cast<std::int64_t>(variable.element.bytes);
  if (!first || !end || !unit || variable.extents.size() > 1)
    return "";
  const Region &region = facts.nest.region;
  const auto lower = textOf(region, fortran ? *first + Polynomial(unit) : *first, unit);
  const auto upper = textOf(region, fortran ? *end : *end - *first, unit);
  if (!lower || !upper)
    return "";
  return fortran ? "(" + *lower + ":" + *upper + ")" : "[" + *lower + ":" + *upper + "]";
}

} // namespace

std::string sectionText(Facts &facts, const ImplicitData &data) {
  const Variable &variable = data.capture->variable;
  const bool fortran = facts.nest.region.directive().language == Directive::Language::Fortran;
  if (data.extent == ImplicitData::Extent::Footprint)
    return variable.name + footprintText(facts, data, fortran);
  const size_t rank = std::max<size_t>(variable.rank, variable.extents.size());
  if (rank == 0)
    return variable.name;
  return variable.name + (fortran ? "(" + join(std::vector<std::string>(rank, ":"), ",") + ")"
                                  : join(std::vector<std::string>(rank, "[:]"), ""));
}

} // namespace gangway
