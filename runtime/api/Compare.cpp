// The calls that run a compute construct twice, for -gpu=autocompare. See abi/gangway_checks.h.
#include "runtime/api/Execution.h"
#include "runtime/base/Settings.h"
#include "runtime/core/Comparison.h"

#include <memory>
#include <utility>

using namespace gangway::runtime;

namespace {

/// The host's run reuses the records of the device's, which are kept here meanwhile.
struct SecondRun {
  SecondRun(gw_construct *construct, std::span<gw_data> records,
            std::span<const gw_variable> variables)
      : lock(contextOf(construct)->mutex), records(records),
        deviceRecords(records.begin(), records.end()),
        comparison(operationOf(construct), records, variables) {}

  std::scoped_lock<std::recursive_mutex> lock;
  std::span<gw_data> records;
  std::vector<gw_data> deviceRecords;
  Comparison comparison;
  gw_construct deviceConstruct{};
};

thread_local SecondRun *secondRun = nullptr;

} // namespace

void gw_compare_begin(gw_construct *construct, gw_data *data, std::int64_t count,
                      const gw_variable *variables, std::int64_t variable_count) {
  if (!contextOf(construct) || tolerances().isDisabled)
    return;
  secondRun = new SecondRun(construct, {data, static_cast<std::size_t>(count)},
                            {variables, static_cast<std::size_t>(variable_count)});
  currentComparison = &secondRun->comparison;
}

void gw_compare_refuse(const char *reason) {
  if (currentComparison)
    currentComparison->refuse(reason);
}

std::int32_t gw_compare_repeats(gw_construct *construct) {
  if (!secondRun)
    return 0;
  if (std::exchange(currentComparison, nullptr) && secondRun->comparison.prepareHost()) {
    secondRun->deviceConstruct = *construct;
    isRepeatingOnHost = true;
    return 1;
  }
  const std::unique_ptr<SecondRun> done(std::exchange(secondRun, nullptr));
  if (std::exchange(isRepeatingOnHost, false)) {
    gw_end(construct);
    *construct = done->deviceConstruct;
    std::ranges::copy(done->deviceRecords, done->records.begin());
    done->comparison.finish();
  }
  return 0;
}
