// A program for the emulator, with kernels written in C++, and shorthand for directives.
#pragma once

#include "abi/gangway_emulator.h"
#include "abi/gangway_image.h"
#include "include/openacc.h"

#include <gtest/gtest.h>

#include <functional>
#include <vector>

inline constexpr gw_site testSite{"test.c", "main", 7};
inline constexpr gw_emu_site accessSite{testSite, ""};

/// Each test starts with an empty emulated device.
class Emulated : public testing::Test {
protected:
  void SetUp() override;
  void TearDown() override { acc_shutdown(acc_device_nvidia); }
};

gw_data section(gw_action action, void *base, std::int64_t elementBytes,
                std::vector<gw_range> ranges, int flags = 0);

/// A clause on `base[first:count]`.
template <typename Element>
gw_data clause(gw_action action, Element *base, std::int64_t first, std::int64_t count,
               int flags = 0) {
  constexpr std::int64_t size = sizeof(Element);
  return section(action, base, size, {{first * size, count, size, 0}}, flags);
}

/// Runs `work` between gw_begin and gw_end.
void construct(const std::function<void(gw_construct *)> &work, std::int64_t async = GW_ASYNC_SYNC);
/// A data region around `body`.
void region(std::vector<gw_data> records, const std::function<void(std::vector<gw_data> &)> &body);
void directive(void (*call)(gw_construct *, gw_data *, std::int64_t), gw_data record);

/// Launches a kernel in which every thread runs `body`, which must outlive it.
void launch(gw_construct *construct, int blocks, int threads, const std::function<void()> &body);
void launch(gw_construct *construct, const gw_shape &shape, const std::function<void()> &body,
            gw_order *order = nullptr);
/// This one sets the request's kernel and parameters.
void launch(gw_construct *construct, gw_launch_request &request, const std::function<void()> &body);
/// The header of the kernel whose `body` calls this.
const gw_launch_header &launchHeader();
/// Launches such a kernel, and waits.
void run(int blocks, int threads, const std::function<void()> &body);

/// Accesses as a kernel makes them.
template <typename Value>
Value &checked(Value *address) {
  return *static_cast<Value *>(gw_emu_write(&accessSite.place, address, sizeof(Value)));
}

/// Reads and writes device memory from the host.
template <typename Value>
Value peek(const Value *device) {
  Value value{};
  acc_memcpy_from_device(&value, device, sizeof value);
  return value;
}
template <typename Value>
void poke(Value *device, Value value) {
  acc_memcpy_to_device(device, &value, sizeof value);
}
template <typename Value>
Value *onDevice(Value *host) {
  return static_cast<Value *>(acc_deviceptr(host));
}

#define EXPECT_FATAL(statement, pattern) EXPECT_EXIT(statement, testing::ExitedWithCode(1), pattern)
