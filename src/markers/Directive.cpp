#include "markers/Directive.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/raw_ostream.h>

#include <tuple>
#include <type_traits>

using namespace llvm;

namespace gangway {
namespace {

template <typename Record, typename Type>
struct Field {
  StringLiteral name;
  Type Record::*member;
};
#define FIELD(name)                                                                                \
  Field<R, decltype(R::name)> { #name, &R::name }

/// The fields of each kind of record, in the order in which they are printed.
template <typename R>
constexpr auto fieldsOf() {
  if constexpr (std::is_same_v<R, Location>)
    return std::tuple(FIELD(file), FIELD(line));
  else if constexpr (std::is_same_v<R, ElementType>)
    return std::tuple(FIELD(category), FIELD(bytes), FIELD(isSecondFormat));
  else if constexpr (std::is_same_v<R, Range>)
    return std::tuple(FIELD(offset), FIELD(count), FIELD(stride), FIELD(indirect));
  else if constexpr (std::is_same_v<R, Clause::Field>)
    return std::tuple(FIELD(offset), FIELD(type));
  else if constexpr (std::is_same_v<R, TypeLayout::Member>)
    return std::tuple(FIELD(kind), FIELD(name), FIELD(offset), FIELD(bytes), FIELD(count),
                      FIELD(elementBytes), FIELD(length), FIELD(leadsToNumbers), FIELD(leadsToBase),
                      FIELD(layout), FIELD(element), FIELD(rank));
  else if constexpr (std::is_same_v<R, TypeLayout>)
    return std::tuple(FIELD(bytes), FIELD(members));
  else if constexpr (std::is_same_v<R, Variable>)
    return std::tuple(FIELD(name), FIELD(kind), FIELD(address), FIELD(bytes), FIELD(element),
                      FIELD(rank), FIELD(extents), FIELD(lowerBounds), FIELD(noAlias),
                      FIELD(neverCaptured), FIELD(optional), FIELD(onDevice), FIELD(closure),
                      FIELD(isThis), FIELD(isComponent), FIELD(isTarget), FIELD(isPolymorphic),
                      FIELD(layout));
  else if constexpr (std::is_same_v<R, Clause>)
    return std::tuple(FIELD(kind), FIELD(text), FIELD(variable), FIELD(member), FIELD(hasBounds),
                      FIELD(isCommonBlock), FIELD(base), FIELD(elementBytes), FIELD(ranges),
                      FIELD(slot), FIELD(slotBytes), FIELD(zero), FIELD(alwaysIn), FIELD(alwaysOut),
                      FIELD(finalize), FIELD(reduction), FIELD(fields), FIELD(layout),
                      FIELD(polymorphic));
  else if constexpr (std::is_same_v<R, LoopClauses>)
    return std::tuple(FIELD(order), FIELD(gang), FIELD(worker), FIELD(vector), FIELD(gangDimension),
                      FIELD(depth), FIELD(tile), FIELD(role));
  else if constexpr (std::is_same_v<R, TeamRole>)
    return std::tuple(FIELD(distributes), FIELD(forks), FIELD(sharesWork), FIELD(isBlock),
                      FIELD(isAlone), FIELD(waits), FIELD(flushes), FIELD(asksForThreads),
                      FIELD(isConditional), FIELD(teamChunk), FIELD(threadChunk), FIELD(lock));
  else
    return std::tuple(FIELD(kind), FIELD(id), FIELD(language), FIELD(location), FIELD(function),
                      FIELD(defaultData), FIELD(isOpenMp), FIELD(mapsScalars), FIELD(keepsIndices),
                      FIELD(condition), FIELD(self), FIELD(async), FIELD(waits), FIELD(waitQueues),
                      FIELD(waitDevice), FIELD(finalize), FIELD(ifPresent), FIELD(numGangs),
                      FIELD(numWorkers), FIELD(vectorLength), FIELD(gangChunk), FIELD(loop),
                      FIELD(combined), FIELD(deviceType), FIELD(deviceNumber), FIELD(defaultAsync),
                      FIELD(copiesDeeply), FIELD(variables), FIELD(clauses), FIELD(layouts));
}
#undef FIELD

template <typename R>
void forEachField(const auto &visit) {
  std::apply([&](const auto &...field) { (visit(field.name, field.member), ...); }, fieldsOf<R>());
}

template <typename E>
using Names = SmallVector<std::pair<E, StringRef>, 0>;
#define NAME(value) {decltype(any)::value, #value}

Names<Language> namesOf(Language any) { return {NAME(C), NAME(Fortran)}; }
Names<ElementType::Category> namesOf(ElementType::Category any) {
  return {NAME(Other), NAME(Signed), NAME(Unsigned), NAME(Logical), NAME(Real), NAME(Complex)};
}
Names<Variable::Kind> namesOf(Variable::Kind any) {
  return {NAME(Scalar), NAME(Aggregate), NAME(Pointer), NAME(Descriptor)};
}
Names<TypeLayout::Member::Kind> namesOf(TypeLayout::Member::Kind any) {
  return {NAME(Pointer),   NAME(End),         NAME(Overlaid), NAME(Count),
          NAME(Structure), NAME(Allocatable), NAME(Vector),   NAME(Span)};
}
Names<ReductionOperator> namesOf(ReductionOperator any) {
  return {NAME(Add),    NAME(Multiply), NAME(Max), NAME(Min), NAME(BitAnd), NAME(BitOr),
          NAME(BitXor), NAME(And),      NAME(Or),  NAME(Eqv), NAME(Neqv)};
}
Names<Clause::Kind> namesOf(Clause::Kind any) {
  return {NAME(Copy),         NAME(CopyIn),    NAME(CopyOut),   NAME(Create),  NAME(Present),
          NAME(NoCreate),     NAME(Delete),    NAME(Attach),    NAME(Detach),  NAME(UpdateSelf),
          NAME(UpdateDevice), NAME(UseDevice), NAME(DevicePtr), NAME(Private), NAME(FirstPrivate),
          NAME(Reduction),    NAME(Index)};
}
Names<LoopClauses::Order> namesOf(LoopClauses::Order any) {
  return {NAME(Default), NAME(Independent), NAME(Auto), NAME(Seq)};
}
Names<Directive::Kind> namesOf(Directive::Kind any) {
  return {NAME(Parallel), NAME(Serial),    NAME(Kernels),  NAME(Loop),   NAME(Data), NAME(HostData),
          NAME(End),      NAME(EnterData), NAME(ExitData), NAME(Update), NAME(Wait), NAME(Init),
          NAME(Shutdown), NAME(Set),       NAME(Atomic),   NAME(Alias)};
}
Names<Directive::Default> namesOf(Directive::Default any) {
  return {NAME(Implicit), NAME(None), NAME(Present)};
}
Names<Directive::DeviceType> namesOf(Directive::DeviceType any) {
  return {NAME(Current), NAME(Host), NAME(Multicore), NAME(Nvidia)};
}
#undef NAME

template <typename E>
StringRef nameOf(E value) {
  for (const auto &[each, name] : namesOf(value))
    if (each == value)
      return name;
  internalError("a marker holds a value that has no name");
}

template <typename T>
concept Optional = requires(T value) { value.has_value(); };
template <typename T>
concept List = requires(T value) { value.emplace_back(); };

/// JSON holds only UTF-8, and a file's name is any bytes. So those outside ASCII become `%XX`.
std::string escaped(StringRef bytes) {
  std::string text;
  for (const char byte : bytes)
    text += isASCII(byte) && byte != '%' ? std::string(1, byte) : "%" + toHex(StringRef(&byte, 1));
  return text;
}

bool unescape(StringRef text, std::string &bytes) {
  for (; !text.empty(); text = text.substr(text.front() == '%' ? 3 : 1)) {
    auto byte = static_cast<std::uint8_t>(text.front());
    if (byte == '%' && (text.size() < 3 || !tryGetHexFromNibbles(text[1], text[2], byte)))
      return false;
    bytes += static_cast<char>(byte);
  }
  return true;
}

template <typename T>
json::Value write(const T &value);

/// Visits the fields that differ from those of a new record, and always its kind.
template <typename R>
void forEachGiven(const R &record, const auto &visit) {
  static const R usual{};
  forEachField<R>([&](StringLiteral name, auto member) {
    if (json::Value text = write(record.*member); name == "kind" || text != write(usual.*member))
      visit(name, record.*member, std::move(text));
  });
}

template <typename T>
json::Value write(const T &value) {
  if constexpr (std::is_same_v<T, bool>) {
    return value;
  } else if constexpr (std::is_integral_v<T>) {
    return static_cast<std::int64_t>(value);
  } else if constexpr (std::is_enum_v<T>) {
    return nameOf(value);
  } else if constexpr (std::is_same_v<T, Operand> || std::is_same_v<T, LayoutRef>) {
    return value.index;
  } else if constexpr (std::is_same_v<T, std::string>) {
    return escaped(value);
  } else if constexpr (Optional<T>) {
    return value ? write(*value) : nullptr;
  } else if constexpr (List<T>) {
    return json::Array(map_range(value, [](const auto &item) { return write(item); }));
  } else {
    json::Object fields;
    forEachGiven(value, [&](StringRef name, const auto &, json::Value text) {
      fields[name] = std::move(text);
    });
    return fields;
  }
}

template <typename T>
bool read(const json::Value &text, T &value) {
  if constexpr (std::is_same_v<T, bool>) {
    value = text.getAsBoolean().value_or(false);
    return text.getAsBoolean().has_value();
  } else if constexpr (std::is_integral_v<T>) {
    value = static_cast<T>(text.getAsInteger().value_or(0));
    return text.getAsInteger().has_value();
  } else if constexpr (std::is_enum_v<T>) {
    return any_of(namesOf(value), [&](const auto &each) {
      value = each.first;
      return text.getAsString() == each.second;
    });
  } else if constexpr (std::is_same_v<T, Operand> || std::is_same_v<T, LayoutRef>) {
    return read(text, value.index);
  } else if constexpr (std::is_same_v<T, std::string>) {
    const std::optional<StringRef> string = text.getAsString();
    return string && unescape(*string, value);
  } else if constexpr (Optional<T>) {
    return text.getAsNull() || read(text, value.emplace());
  } else if constexpr (List<T>) {
    const json::Array *items = text.getAsArray();
    return items && all_of(*items, [&](const json::Value &item) {
             return read(item, value.emplace_back());
           });
  } else {
    const json::Object *fields = text.getAsObject();
    size_t understood = 0;
    forEachField<T>([&](StringRef name, auto member) {
      if (const json::Value *field = fields ? fields->get(name) : nullptr)
        understood += read(*field, value.*member);
    });
    return fields && understood == fields->size();
  }
}

template <typename T>
std::string show(const T &value) {
  if constexpr (std::is_integral_v<T>) {
    return std::to_string(value);
  } else if constexpr (std::is_enum_v<T>) {
    return nameOf(value).str();
  } else if constexpr (std::is_same_v<T, Operand>) {
    return value ? "#" + std::to_string(value.index) : "none";
  } else if constexpr (std::is_same_v<T, LayoutRef>) {
    return show(value.index);
  } else if constexpr (std::is_same_v<T, std::string>) {
    return escaped(value);
  } else if constexpr (Optional<T>) {
    return value ? show(*value) : "none";
  } else if constexpr (List<T>) {
    return "[" + join(map_range(value, [](const auto &item) { return show(item); }), " ") + "]";
  } else {
    std::vector<std::string> parts;
    forEachGiven(value, [&]<typename F>(StringRef name, const F &field, const json::Value &) {
      parts.push_back(name == "kind"            ? show(field)
                      : std::is_same_v<F, bool> ? name.str()
                                                : name.str() + "=" + show(field));
    });
    return "{" + join(parts, " ") + "}";
  }
}

} // namespace

std::string encode(const Directive &directive) {
  std::string text;
  raw_string_ostream(text) << write(directive);
  return text;
}

std::optional<Directive> decode(std::string_view text) {
  const std::optional<json::Value> parsed = expectedToOptional(json::parse(text));
  Directive directive;
  if (!parsed || !read(*parsed, directive))
    return std::nullopt;
  if (directive.layouts.empty())
    return directive;
  const auto table = std::make_shared<const std::vector<TypeLayout>>(directive.layouts);
  for (Variable &variable : directive.variables)
    variable.layout.table = table;
  for (Clause &clause : directive.clauses)
    clause.layout.table = table;
  return directive;
}

std::string describe(const Directive &directive) {
  const auto line = [](const auto &record) {
    return StringRef(show(record)).drop_front().drop_back().str() + "\n";
  };
  Directive head = directive;
  head.variables.clear();
  head.clauses.clear();
  head.layouts.clear();
  std::string text = line(head);
  for (const Variable &variable : directive.variables)
    text += "  variable " + line(variable);
  for (const Clause &clause : directive.clauses)
    text += "  clause " + line(clause);
  for (const TypeLayout &layout : directive.layouts)
    text += "  layout " + line(layout);
  return text;
}

} // namespace gangway
