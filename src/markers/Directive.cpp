#include "markers/Directive.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/raw_ostream.h>

#include <tuple>
#include <type_traits>

using namespace llvm;

namespace gangway {
namespace {

// A record is a JSON array of its members, in the order given here. The text never outlives one
// compilation, so it needs no version.
template <typename T, typename... Candidates>
concept OneOf = (std::is_same_v<std::remove_const_t<T>, Candidates> || ...);

auto members(OneOf<Operand> auto &r) { return std::tie(r.index); }
auto members(OneOf<Location> auto &r) { return std::tie(r.file, r.line); }
auto members(OneOf<ElementType> auto &r) { return std::tie(r.category, r.bytes); }
auto members(OneOf<Range> auto &r) { return std::tie(r.offset, r.count, r.stride, r.indirect); }
auto members(OneOf<Clause::Field> auto &r) { return std::tie(r.offset, r.type); }
auto members(OneOf<Variable> auto &r) {
  return std::tie(r.name, r.kind, r.address, r.bytes, r.element, r.rank, r.extents, r.lowerBounds,
                  r.noAlias, r.neverCaptured, r.optional, r.onDevice, r.closure);
}
auto members(OneOf<Clause> auto &r) {
  return std::tie(r.kind, r.text, r.variable, r.member, r.base, r.elementBytes, r.ranges, r.slot,
                  r.slotBytes, r.zero, r.alwaysIn, r.alwaysOut, r.reduction, r.fields);
}
auto members(OneOf<LoopClauses> auto &r) {
  return std::tie(r.order, r.gang, r.worker, r.vector, r.gangDimension, r.depth, r.tile);
}
auto members(OneOf<Directive> auto &r) {
  return std::tie(r.kind, r.id, r.language, r.location, r.function, r.variables, r.clauses,
                  r.defaultData, r.condition, r.self, r.async, r.waits, r.waitQueues, r.waitDevice,
                  r.finalize, r.ifPresent, r.numGangs, r.numWorkers, r.vectorLength, r.gangChunk,
                  r.loop, r.combined, r.deviceType, r.deviceNumber, r.defaultAsync);
}

template <typename T>
concept Number = std::is_integral_v<T> || std::is_enum_v<T>;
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
json::Value write(const T &value) {
  if constexpr (Number<T>) {
    return static_cast<std::int64_t>(value);
  } else if constexpr (std::is_same_v<T, std::string>) {
    return escaped(value);
  } else if constexpr (Optional<T>) {
    return value ? write(*value) : nullptr;
  } else {
    json::Array items;
    if constexpr (List<T>)
      for (const auto &item : value)
        items.push_back(write(item));
    else
      std::apply([&](const auto &...item) { (items.push_back(write(item)), ...); }, members(value));
    return items;
  }
}

template <typename T>
bool read(const json::Value &text, T &value) {
  if constexpr (Number<T>) {
    const std::optional<std::int64_t> number = text.getAsInteger();
    value = static_cast<T>(number.value_or(0));
    return number.has_value();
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
    const json::Array *items = text.getAsArray();
    if (!items || items->size() != std::tuple_size_v<decltype(members(value))>)
      return false;
    size_t next = 0;
    return std::apply([&](auto &...item) { return (read((*items)[next++], item) && ...); },
                      members(value));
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
  return directive;
}

} // namespace gangway
