// -gpu=autocompare: one execution of a compute construct, first on the device and then on the host.
//
// The host runs on its own memory, which is given the values that the device started from, and is
// put back afterwards. Only what the host has changed since it was last copied, and what the device
// never got, keeps the host's value: so a missing update shows as a difference. The program goes on
// with the device's results. The caller holds the context's lock.
#pragma once

#include "abi/gangway_checks.h"
#include "runtime/core/Context.h"
#include "runtime/core/Differences.h"
#include "runtime/core/Section.h"

#include <span>

namespace gangway::runtime {

class Comparison {
public:
  /// The construct's data is mapped, and none of its kernels is launched.
  Comparison(const Operation &operation, std::span<const gw_data> records,
             std::span<const gw_variable> variables);

  /// Call these before a kernel is launched, and for each scalar that goes straight to the host.
  void addKernel(const gw_kernel &kernel, const Modules::Kernel &loaded);
  void addResult(Span host, char *cell);

  /// Takes the device's results, and readies the host's memory. False, after a warning, if the host
  /// cannot run the construct.
  bool prepareHost();
  /// Reports how the results differ, and puts the host's memory back.
  void finish();
  void refuse(std::string reason);

private:
  struct Item {
    Span host;
    const char *name;
    const Mapping *mapping;
    char *device; ///< Null for a global that the device's changes go straight back to.
    std::vector<char> before{}, after{}; ///< On the device.
    std::vector<char> saved{}, start{};  ///< What the host has, and what it is to run on.
  };

  void addPointee(const void *pointer, const char *name);
  void addMapping(const Mapping &mapping);
  [[nodiscard]] std::vector<char> readDevice(const Item &item) const;
  void refuseDeviceAddresses(const Item &item, const std::vector<char> &bytes);
  void chooseStart(Item &item);
  void settle(const Item &item) const;

  Operation operation;
  std::vector<Variable> variables;
  std::vector<Item> items;
  std::string refusal;
  const char *staleName = nullptr; ///< Of data that the host has changed since it was copied.
};

/// The calling thread's, or null.
inline thread_local Comparison *currentComparison = nullptr;

/// Fills new device memory, so that a comparison can tell what nothing has written.
void markUnwritten(const Operation &operation, char *device, std::size_t bytes);
/// Records that the device's copy of `section` is no older than the host's.
void markAgreed(const Operation &operation, const Mapping &mapping, const Section &section);

} // namespace gangway::runtime
