// What the runtime decides for a launch, and what its queues hold between launches.
#include "Support.h"

#include "runtime/core/Devices.h"

#include <set>

namespace {

using Launch = Emulated;

const std::function<void()> nothing = [] {};

gw_shape gangsOf(std::int64_t gangs, std::int64_t threads) {
  return {{{-1, gangs, threads}, {1, 1, 1}, {1, 1, 1}}, 0, 0, 0, 0};
}

TEST_F(Launch, LargeKernelsTakeTurnsToGoBackward) {
  std::string ways;
  const auto go = [&](std::int64_t gangs, bool canTurn) {
    gw_order order{};
    construct([&](gw_construct *current) {
      launch(current, gangsOf(gangs, 128), nothing, canTurn ? &order : nullptr);
    });
    ways += order.backward ? '<' : '>';
  };
  go(100, false);
  go(100, true);
  go(100, true);
  go(2, true);
  go(100, true);
  go(100, false);
  go(100, true);
  EXPECT_EQ(ways, "><>><><");
}

TEST_F(Launch, ManyQueuesShareFewStreams) {
  std::set<void *> streams;
  for (int queue = 0; queue < 600; ++queue)
    streams.insert(acc_get_cuda_stream(queue));
  EXPECT_EQ(streams.size(), 48U);
}

TEST_F(Launch, AllQueuesTogetherKeepLittleMemory) {
  gw_shape shape = gangsOf(4, 1);
  shape.private_gang_bytes = 1 << 20;
  for (int queue = 0; queue < 40; ++queue)
    construct([&](gw_construct *current) { launch(current, shape, nothing); }, queue);
  acc_wait_all();
  EXPECT_LE(gangway::runtime::currentContext(nullptr)->pool.usedDeviceBytes(), 32U << 20);
}

} // namespace
