// The emulator's blocks, warps, checks and queues.
#include "Support.h"

#include "abi/gangway_simt.h"
#include "runtime/emulator/Block.h"

#include <atomic>
#include <thread>

namespace {

using Emulator = Emulated;

constexpr gw_site otherSite{"test.c", "main", 9};
constexpr std::uint32_t allLanes = ~0U;

int me() { return gw_emu_thread_index(0); }

TEST_F(Emulator, ABarrierWaitsForTheWholeBlockAndCounts) {
  int arrived = 0;
  run(1, 100, [&] {
    ++arrived;
    EXPECT_EQ(gw_emu_barrier(&testSite, me() % 4 == 0), 25);
    EXPECT_EQ(arrived, 100);
  });
}

TEST_F(Emulator, ShufflesStayWithinTheirSegment) {
  run(1, 64, [] {
    const auto shuffle = [](int mode, int operand) {
      return static_cast<int>(gw_emu_shuffle(&testSite, mode, allLanes, me(), operand, 8));
    };
    EXPECT_EQ(shuffle(GW_SHUFFLE_INDEX, 10), (me() / 8 * 8) + 2);
    EXPECT_EQ(shuffle(GW_SHUFFLE_UP, 3), me() % 8 >= 3 ? me() - 3 : me());
    EXPECT_EQ(shuffle(GW_SHUFFLE_DOWN, 3), me() % 8 < 5 ? me() + 3 : me());
    EXPECT_EQ(shuffle(GW_SHUFFLE_XOR, 5), me() ^ 5);
  });
}

TEST_F(Emulator, VotesLeaveOutLanesThatEndedOrDoNotExist) {
  run(1, 6, [] {
    if (me() == 1)
      return;
    EXPECT_EQ(gw_emu_ballot(&testSite, allLanes, me() != 2), 0b111001U);
    if (me() >= 4)
      EXPECT_EQ(gw_emu_active_mask(&testSite), 0b110000U);
  });
}

TEST_F(Emulator, AThreadThatPollsLetsOthersRun) {
  int turn = 63;
  run(1, 64, [&] {
    while (turn != me())
      gangway::runtime::emulator::yieldThread();
    --turn;
  });
  EXPECT_EQ(turn, -1);
}

TEST_F(Emulator, ADivergentBarrierNamesBothLines) {
  EXPECT_FATAL(run(1, 64, [] { gw_emu_barrier(me() < 40 ? &testSite : &otherSite, 0); }),
               "test.c:7: error: kernel 'main_7_gpu' has a barrier that only some threads reach.*\n"
               "test.c:9: note: thread .40,0,0. waits here");
}

TEST_F(Emulator, BadAccessesAreReported) {
  static std::array<int, 10> host;
  int *device = nullptr;
  region({clause(GW_COPY, host.data(), 0, 10)}, [&](auto &mapped) {
    device = static_cast<int *>(mapped[0].device);
    run(1, 10, [&] { checked(device + me()) = me(); });
    EXPECT_FATAL(run(1, 11, [&] { checked(device + me()) = 0; }),
                 "writes outside 'a': 4 bytes at offset 40.*\n.*thread .10,0,0.");
    EXPECT_FATAL(run(1, 1, [&] { checked(device - 1) = 0; }), "outside 'a': 4 bytes at offset -4");
    EXPECT_FATAL(run(1, 1, [&] { checked(host.data()) = 0; }), "the host address");
    EXPECT_FATAL(*static_cast<volatile int *>(device) = 0, "host code touched 'a'");
  });
  EXPECT_EQ(host[9], 9);
  EXPECT_FATAL(run(1, 1, [&] { checked(device) = 0; }), "'a', whose device memory has been freed");
}

TEST_F(Emulator, PrintsPackedArguments) {
  testing::internal::CaptureStdout();
  run(1, 1, [] {
    const std::array<char, 24> pattern{"line %d: %s\n"};
    const std::array<char, 3> letters{"ab"};
    const struct {
      int number;
      const char *text;
    } packed{7, letters.data()};
    gw_emu_vprintf(&accessSite.place, pattern.data(), reinterpret_cast<const char *>(&packed));
  });
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "line 7: ab\n");
}

TEST_F(Emulator, QueuedKernelsRunOnlyWhenSomethingDependsOnThem) {
  std::string order;
  const std::function<void()> first = [&] { order += '1'; };
  const std::function<void()> second = [&] { order += '2'; };
  const std::function<void()> third = [&] { order += '3'; };
  construct([&](gw_construct *current) { launch(current, 1, 1, third); }, 3);
  construct([&](gw_construct *current) { launch(current, 1, 1, first); }, 1);
  EXPECT_EQ(order, "");
  acc_wait_async(1, 2);
  construct([&](gw_construct *current) { launch(current, 1, 1, second); }, 2);
  acc_wait(2);
  EXPECT_EQ(order, "12");
  acc_wait_all();
  EXPECT_EQ(order, "123");
}

TEST_F(Emulator, AScalarResultArrivesEvenUnderAsync) {
  double sum = 1;
  double *cell = nullptr;
  const std::function<void()> body = [&] { checked(cell) += 1; };
  construct(
      [&](gw_construct *current) {
        cell = static_cast<double *>(gw_scalar_result(current, &sum, sizeof sum));
        launch(current, 2, 4, body);
      },
      5);
  EXPECT_EQ(sum, 9);
}

TEST_F(Emulator, ThreadsKeepTheirOwnDeviceAndData) {
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int number = 0; number < 4; ++number)
    threads.emplace_back([number] {
      acc_set_device_num(number % 2, acc_device_nvidia);
      for (int pass = 0; pass < 200; ++pass) {
        int value = pass;
        int *device = static_cast<int *>(acc_copyin(&value, sizeof value));
        run(1, 1, [&] { checked(device) += number; });
        acc_copyout(&value, sizeof value);
        ASSERT_EQ(value, pass + number);
        ASSERT_EQ(acc_get_device_num(acc_device_nvidia), number % 2);
      }
    });
}

TEST_F(Emulator, TheDefaultQueueIsANumberThatCanBeRestored) {
  EXPECT_EQ(acc_get_default_async(), 0);
  acc_set_default_async(4);
  EXPECT_EQ(acc_get_cuda_stream(acc_async_noval), acc_get_cuda_stream(4));
  acc_set_default_async(acc_async_default);
  EXPECT_EQ(acc_get_default_async(), 0);
}

TEST_F(Emulator, BadNumbersAreExplained) {
  EXPECT_FATAL(acc_set_device_num(2, acc_device_nvidia), "device number 2 is out of range");
  EXPECT_FATAL(acc_wait(-9), "-9 is not a queue");
  EXPECT_FATAL(run(1, 2048, [] {}), "1 gangs of 2048 threads");
}

} // namespace
