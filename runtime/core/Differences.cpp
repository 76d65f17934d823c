#include "runtime/core/Differences.h"

#include "runtime/base/Settings.h"
#include "runtime/base/Status.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <mutex>
#include <numeric>
#include <set>

namespace gangway::runtime {
namespace {

bool isFloating(int category) { return category == GW_REAL || category == GW_COMPLEX; }

template <typename Value>
Value valueAt(const char *bytes) {
  Value value{};
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

double realAt(const char *bytes, std::size_t size) {
  return size == sizeof(float) ? valueAt<float>(bytes) : valueAt<double>(bytes);
}

std::int64_t integerAt(const char *bytes, std::size_t size) {
  switch (size) {
  case 1: return valueAt<std::int8_t>(bytes);
  case 2: return valueAt<std::int16_t>(bytes);
  case 4: return valueAt<std::int32_t>(bytes);
  default: return valueAt<std::int64_t>(bytes);
  }
}

/// `scale` is the largest magnitude among the host's results for the variable.
bool areClose(const char *device, const char *host, std::size_t size, double scale) {
  // Several thousand roundings of the largest value: more than fused and reordered sums lose.
  constexpr double singleShare = 1e-4;
  constexpr double doubleShare = 1e-11;
  const Tolerances &allowed = tolerances();
  const double first = realAt(device, size);
  const double second = realAt(host, size);
  if (std::isnan(first) || std::isnan(second))
    return std::isnan(first) && std::isnan(second) && !allowed.reportsNans;
  const double gap = std::fabs(first - second);
  if (first == second || std::isinf(gap))
    return first == second;
  if (!allowed.absoluteDigits && !allowed.relativeDigits && !allowed.ulps)
    return gap <= scale * (size == sizeof(float) ? singleShare : doubleShare);
  const auto share = [](int digits) { return std::pow(10.0, -digits); };
  return (allowed.absoluteDigits && gap <= share(*allowed.absoluteDigits)) ||
         (allowed.relativeDigits && gap <= share(*allowed.relativeDigits) * std::fabs(second)) ||
         (allowed.ulps && std::signbit(first) == std::signbit(second) &&
          std::abs(integerAt(device, size) - integerAt(host, size)) <= *allowed.ulps);
}

/// Whether bytes of no known type could well be a real number. Small integers could not.
bool looksReal(const char *bytes, std::size_t size) {
  constexpr double farthest = 1e30;
  const double magnitude = std::fabs(realAt(bytes, size));
  return integerAt(bytes, size) == 0 || (magnitude > 1 / farthest && magnitude < farthest);
}

/// The numbers that the elements of one variable are made of.
class Numbers {
public:
  Numbers(const Variable *variable, const Differences::Results &results) : results(results) {
    const gw_variable record = variable ? variable->record : gw_variable{};
    const std::size_t bytes = record.element_bytes / (record.category == GW_COMPLEX ? 2 : 1);
    if (record.category != GW_OTHER && std::has_single_bit(bytes) && bytes <= sizeof(double) &&
        (!isFloating(record.category) || bytes >= sizeof(float)) &&
        results.host.bytes() % bytes == 0) {
      category = static_cast<gw_category>(record.category);
      size = bytes;
    } else {
      // A structure is taken four bytes at a time.
      size = std::gcd(results.host.bytes(), sizeof(float));
    }
    for (std::size_t at = 0; at < results.host.bytes(); at += size)
      if (isWritten(at))
        widenScales(at);
  }

  [[nodiscard]] bool isWritten(std::size_t at) const {
    return std::memcmp(results.deviceBefore + at, results.deviceAfter + at, size) != 0 ||
           (results.hostBefore &&
            std::memcmp(results.hostBefore + at, results.host.begin + at, size) != 0);
  }

  [[nodiscard]] bool agree(std::size_t at) const {
    const char *device = results.deviceAfter + at;
    const char *host = results.host.begin + at;
    if (isFloating(category))
      return areClose(device, host, size, scaleOf(size));
    if (category == GW_LOGICAL)
      return (integerAt(device, size) == 0) == (integerAt(host, size) == 0);
    return std::memcmp(device, host, size) == 0 ||
           std::ranges::any_of(std::array{sizeof(double), sizeof(float)}, [&](std::size_t width) {
             const std::optional<std::size_t> first = guessReal(at, width);
             return first && areClose(results.deviceAfter + *first, results.host.begin + *first,
                                      width, scaleOf(width));
           });
  }

  [[nodiscard]] std::string valuesText(std::size_t at) const {
    const std::optional<std::size_t> guess = guessReal(at, sizeof(double));
    const auto text = [&](const char *bytes) {
      if (guess)
        return format("%.17g", realAt(bytes + *guess, sizeof(double)));
      if (isFloating(category))
        return format("%.*g", size == sizeof(float) ? 9 : 17, realAt(bytes + at, size));
      std::uint64_t bits = 0;
      std::memcpy(&bits, bytes + at, size);
      return category == GW_UNSIGNED ? std::to_string(bits)
                                     : std::to_string(integerAt(bytes + at, size));
    };
    return text(results.deviceAfter) + " on the device and " + text(results.host.begin) +
           " on the host";
  }

  std::size_t size;

private:
  /// In a structure, where a real of `width` bytes that holds byte `at` seems to start.
  [[nodiscard]] std::optional<std::size_t> guessReal(std::size_t at, std::size_t width) const {
    const std::size_t skew = std::bit_cast<std::uintptr_t>(results.host.begin + at) % width;
    if (category != GW_OTHER || skew > at || at - skew + width > results.host.bytes() ||
        !looksReal(results.deviceAfter + at - skew, width) ||
        !looksReal(results.host.begin + at - skew, width))
      return std::nullopt;
    return at - skew;
  }

  [[nodiscard]] double scaleOf(std::size_t width) const { return scales[width / sizeof(double)]; }

  void widenScales(std::size_t at) {
    for (const std::size_t width : {sizeof(float), sizeof(double)}) {
      const auto first = isFloating(category) && width == size ? at : guessReal(at, width);
      if (const double value = first ? realAt(results.host.begin + *first, width) : 0;
          std::isfinite(value))
        scales[width / sizeof(double)] = std::max(scaleOf(width), std::fabs(value));
    }
  }

  const Differences::Results &results;
  gw_category category = GW_OTHER;
  std::array<double, 2> scales{}; ///< Of single and of double precision.
};

struct Totals {
  std::mutex mutex;
  std::set<const gw_site *> warned;
  std::size_t regions = 0;
  std::size_t differingRegions = 0;
  std::size_t numbers = 0;
  std::size_t differingNumbers = 0;
};

Totals &totals() {
  static Totals &all = *[] {
    if (tolerances().summarises)
      std::atexit([] {
        std::fprintf(stderr,
                     "compared %zu executions of regions, of which %zu differ; and %zu values, of "
                     "which %zu differ\n",
                     totals().regions, totals().differingRegions, totals().numbers,
                     totals().differingNumbers);
      });
    return new Totals;
  }();
  return all;
}

} // namespace

Variable::Variable(const gw_variable &record)
    : record(record), subscripts(record.subscripts, record.subscripts + record.rank) {}

std::string Variable::elementText(std::int64_t offset) const {
  const bool isFortran = record.flags & GW_FORTRAN;
  std::vector<std::int64_t> indices(subscripts.size());
  std::vector<std::size_t> order(subscripts.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater(), [&](std::size_t i) {
    return std::pair(std::abs(subscripts[i].stride), isFortran ? i : order.size() - i);
  });
  // An axis that runs backwards starts at its far end.
  for (const std::size_t i : order) {
    const std::int64_t stride = subscripts[i].stride;
    std::int64_t steps = stride ? offset / stride : 0;
    if (offset < steps * stride)
      steps += stride > 0 ? -1 : 1;
    indices[i] = subscripts[i].lower + steps;
    offset -= steps * stride;
  }
  std::string text = record.name;
  for (std::size_t i = 0; i < indices.size(); ++i)
    text += isFortran ? format("%c%ld", i ? ',' : '(', indices[i]) : format("[%ld]", indices[i]);
  text = "'" + text + (isFortran && !indices.empty() ? ")'" : "'");
  if (record.category == GW_COMPLEX)
    return format("the %s part of ", offset ? "imaginary" : "real") + text;
  return record.category == GW_OTHER ? format("byte %ld of ", offset) + text : text;
}

const Variable *Differences::variableOf(const Results &results) const {
  const auto found = std::ranges::find_if(variables, [&](const Variable &each) {
    return each.record.base == results.base || results.host.contains(each.record.base);
  });
  return found == variables.end() ? nullptr : &*found;
}

void Differences::add(const Results &results) {
  const Variable *variable = variableOf(results);
  const Numbers numbers(variable, results);
  for (std::size_t at = 0; at < results.host.bytes(); at += numbers.size) {
    if (!numbers.isWritten(at))
      continue;
    ++compared;
    if (numbers.agree(at))
      continue;
    ++differing;
    if (std::ssize(shown) < tolerances().reported)
      shown.push_back((variable
                           ? variable->elementText(results.host.begin + at -
                                                   static_cast<const char *>(variable->record.base))
                           : format("byte %zu of '%s'", at, results.name)) +
                      " is " + numbers.valuesText(at));
  }
}

void Differences::report(const gw_site *site, const char *staleName) const {
  Totals &all = totals();
  {
    const std::scoped_lock lock(all.mutex);
    ++all.regions;
    all.differingRegions += differing > 0;
    all.numbers += compared;
    all.differingNumbers += differing;
    if (shown.empty() || !all.warned.insert(site).second)
      return;
  }
  std::string notes;
  for (const std::string &line : shown | std::views::drop(1))
    notes += note(site, line);
  const std::string text = format(
      "after this region, %s; %zu of the %zu values that it wrote differ; %s", shown[0].c_str(),
      differing, compared,
      staleName ? format("the host has changed '%s' since it was copied, so an 'update device' may "
                         "be missing",
                         staleName)
                      .c_str()
                : "look for iterations that depend on each other or data that is not copied in, "
                  "or set a tolerance in PCAST_COMPARE");
  if (tolerances().stops)
    fatal(acc_error_execution, site, text, notes);
  warn(site, text, notes);
}

} // namespace gangway::runtime
