// The runtime in a program that also uses CUDA C and its libraries.
#include "Program.h"
#include "abi/gangway_cuda.h"
#include "runtime/core/Cuda.h"

using namespace gangway::runtime;

// A library asks the driver for its memory.
extern "C" int cuMemAlloc_v2(void **, std::size_t); // NOLINT(readability-identifier-naming)

namespace {

void requireCards(int forRegions, int forCuda) {
  incrementAndCheck();
  REQUIRE(fakeDriver.launchCard == forRegions && cudaDevice() == forCuda);
}

TEST(Neighbour, RegionsRunOnTheCardThatCudaHasChosen) {
  expectSuccess([] {
    fakeDriver.capabilities = {90, 90};
    setCudaDevice(1);
    requireCards(1, 1);
    setCudaDevice(0);
    requireCards(0, 0);
    acc_get_property(1, acc_device_nvidia, acc_property_free_memory);
    requireCards(0, 0);
  });
}

TEST(Neighbour, ANumberGivenToOpenAccHoldsAndCudaKeepsItsLaterChoice) {
  for (const bool isVariable : {false, true})
    expectSuccess([&] {
      fakeDriver.capabilities = {90, 90};
      setCudaDevice(0);
      if (isVariable)
        setenv("ACC_DEVICE_NUM", "1", 1);
      else
        acc_set_device_num(1, acc_device_nvidia);
      requireCards(1, 1);
      setCudaDevice(0);
      requireCards(1, 0);
    });
}

TEST(Neighbour, LimitsAreRaisedUnlessCudaHasSetThem) {
  using Limits = decltype(fakeDriver.limits);
  for (const auto &[before, after] :
       {std::pair<Limits, Limits>{{1 << 10, 1, 8 << 20}, {8 << 10, 1, 16 << 20}},
        {{64 << 10, 1, 100 << 20}, {64 << 10, 1, 100 << 20}},
        {{2 << 10, 1, 9 << 20}, {8 << 10, 1, 9 << 20}}})
    expectSuccess([&] {
      record.flags = GW_KERNEL_GROWS_STACK | GW_KERNEL_ALLOCATES;
      fakeDriver.limits = before;
      incrementAndCheck();
      REQUIRE(fakeDriver.limits == after);
    });
}

TEST(Neighbour, AProgramMayEndWithAResetOrGoOnAfterOne) {
  expectSuccess([] {
    for (const bool isStartedAgain : {false, true, false}) {
      incrementAndCheck();
      REQUIRE(!fakeDriver.loaded.empty());
      resetCudaDevice();
      if (isStartedAgain)
        setCudaDevice(0);
    }
  });
}

TEST(Neighbour, MemoryThatIsCalledFreeCanBeHadFromTheDriver) {
  expectSuccess([] {
    std::size_t free = 0;
    std::size_t total = 0;
    void *address = nullptr;
    acc_free(acc_malloc(fakeDriver.memoryBytes / 5));
    REQUIRE(!failed(cuda::memoryInfo(free, total)) && free == total);
    acc_free(acc_malloc(fakeDriver.memoryBytes / 5));
    REQUIRE(acc_get_free_memory() == total && cuMemAlloc_v2(&address, total) == 0);
  });
}

TEST(Neighbour, ArraysThatNearlyFillTheCardFit) {
  // Each is just above a power of two, where rounding up would cost the most.
  for (const std::size_t bytes : {(64 << 10) + 1, (4 << 20) + 1})
    expectSuccess([&] {
      fakeDriver.memoryBytes = 64 << 20;
      for (std::size_t all = bytes; all <= fakeDriver.memoryBytes / 100 * 98; all += bytes)
        REQUIRE(acc_malloc(bytes) != nullptr);
    });
}

TEST(Neighbour, QueuesFollowAnAssignment) {
  expectSuccess([] {
    std::array host{5, 0};
    auto *device = static_cast<int *>(acc_malloc(sizeof host));
    gw_cuda_copy(device, host.data(), sizeof(int), "d", &site);
    REQUIRE(device[0] == 5);
    gw_cuda_copy(device + 1, device, sizeof(int), "d", &site);
    acc_memcpy_from_device_async(host.data(), device, sizeof host, 1);
    acc_wait(1);
    REQUIRE(host[1] == 5);
  });
}

} // namespace
