// Constructs that leave their waits, and the graphs that their launches become.
#include "Program.h"
#include "abi/gangway_waits.h"

#include <random>
#include <span>
#include <thread>

extern "C" const char programStart asm("__executable_start");
extern "C" const char codeEnd asm("etext");

namespace {

constexpr std::size_t kernelCount = 300;

/// A program of many kernels, all of whose code is listed.
struct Solver {
  Solver() {
    for (std::size_t i = 0; i < kernelCount; ++i) {
      names[i] = "kernel_" + std::to_string(i);
      records[i] = record;
      kernels[i] = kernel;
      records[i].id = kernels[i].id = i + 1;
      records[i].name = names[i].c_str();
    }
    image.kernels = records.data();
    image.kernel_count = kernelCount;
    entry = {static_cast<std::int32_t>(&programStart - list.begin),
             static_cast<std::int32_t>(&codeEnd - &programStart)};
    gw_register_code(&list);
    values = static_cast<int *>(acc_copyin(expected.data(), sizeof expected));
  }

  /// Adds 1 to the first `count` values.
  void step(std::size_t which, long count = 1) {
    for (int &each : std::span(expected).first(count))
      ++each;
    run(which, values, count);
  }

  void run(std::size_t which, int *data, long count) {
    gw_construct construct{&site, GW_ASYNC_SYNC, 0, 0, {}, GW_PARALLEL, 0};
    Parameters parameters{{}, data, count};
    gw_begin(&construct);
    gw_begin_late(&construct);
    launch(construct, kernels[which], {{{count, count, 0}, {1, 1, 1}, {1, 1, 1}}, 256, 0, 0, 0},
           parameters);
    gw_end_late(&construct);
  }

  /// The same on an asynchronous queue.
  void queue(std::size_t which, std::int64_t number = 1) {
    ++expected[0];
    gw_construct construct{&site, number, 0, 0, {}, GW_PARALLEL, 0};
    Parameters parameters{{}, values, 1};
    gw_begin(&construct);
    launch(construct, kernels[which], {{{1, 1, 0}, {1, 1, 1}, {1, 1, 1}}, 256, 0, 0, 0},
           parameters);
    gw_end_queued(&construct);
    ++queued;
  }

  void checkQueues() const {
    gw_settle(nullptr);
    REQUIRE(isOwed == 0 && fakeDriver.launches == queued);
    acc_wait_all();
    REQUIRE(values[0] == expected[0]);
  }

  /// Looks at the device's memory behind the runtime's back.
  void check() const {
    REQUIRE(isOwed == 1);
    gw_settle(nullptr);
    REQUIRE(isOwed == 0 && std::ranges::equal(expected, std::span(values, expected.size())));
  }

  std::array<std::string, kernelCount> names;
  std::array<gw_image_kernel, kernelCount> records{};
  std::array<gw_kernel, kernelCount> kernels{};
  std::array<int, 50> expected{};
  int *values = nullptr;
  long queued = 0;
  std::array<std::int32_t, 2> entry{};
  std::uint8_t isOwed = 0;
  const gw_code_list list{reinterpret_cast<char *>(entry.begin()),
                          reinterpret_cast<char *>(entry.end()), 4, &isOwed};
};

Solver &solver() {
  static Solver only;
  return only;
}

TEST(Replay, ARepeatedRunBecomesAFewGraphsAndOneWait) {
  expectSuccess([] {
    FakeDriver before;
    for (int pass = 0; pass < 6; ++pass) {
      before = fakeDriver;
      for (std::size_t i = 0; i < 500; ++i)
        solver().step(i % 5);
      solver().check();
    }
    REQUIRE(fakeDriver.replayed - before.replayed == 500);
    REQUIRE(fakeDriver.graphLaunches - before.graphLaunches < 500 / 12);
    REQUIRE(fakeDriver.waits - before.waits == 1);
    REQUIRE(fakeDriver.nodeUpdates == 0 && fakeDriver.nodes < 200);
  });
}

TEST(Replay, ChangingGridsAndParametersAreSetInTheGraph) {
  expectSuccess([] {
    for (long i = 0; i < 2000; ++i)
      solver().step(i % 3, 1 + (i % 47));
    solver().check();
    REQUIRE(fakeDriver.replayed > 1800 && fakeDriver.nodeUpdates > 1000);
    REQUIRE(fakeDriver.launchBlocks == 1 + (1999 % 47));
  });
}

TEST(Replay, ACycleOfArgumentsIsCutWhereItRepeats) {
  expectSuccess([] {
    for (long i = 0; i < 2000; ++i)
      solver().step(i % 2, 1 + (i % 14));
    solver().check();
    REQUIRE(fakeDriver.replayed > 1800 && fakeDriver.nodeUpdates == 0);
  });
}

TEST(Replay, ALongCycleWithNoWaitIsCutInTheSamePlaces) {
  expectSuccess([] {
    constexpr std::size_t cycle = 293;
    for (std::size_t i = 0; i < 20 * cycle; ++i)
      solver().step(i % cycle);
    solver().check();
    REQUIRE(fakeDriver.replayed > 14 * 293L && fakeDriver.nodes < 2 * 293L);
  });
}

TEST(Replay, AQueueIsReplayedAndStartsWithNoWait) {
  expectSuccess([] {
    // A pause of this process only delays the replays.
    while (fakeDriver.replayed < 1000 && solver().queued < 1'000'000)
      solver().queue(solver().queued % 5);
    const long waits = fakeDriver.waits;
    gw_settle(nullptr);
    REQUIRE(fakeDriver.replayed >= 1000 && fakeDriver.waits == waits);
    solver().checkQueues();
  });
}

TEST(Replay, AStreamThatTheProgramCapturesGetsNoGraph) {
  expectSuccess([] {
    fakeDriver.isCapturing = true;
    while (solver().queued < 20'000)
      solver().queue(solver().queued % 5);
    solver().checkQueues();
    REQUIRE(fakeDriver.graphLaunches == 0);
  });
}

TEST(Replay, AQueueStartsBeforeTheHostGoesToItsOwnWork) {
  expectSuccess([] {
    for (int pass = 0; pass < 5; ++pass) {
      for (std::size_t i = 0; i < 8; ++i)
        solver().queue(i % 4);
      REQUIRE(pass == 0 || fakeDriver.launches == solver().queued);
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
      solver().checkQueues();
    }
  });
}

TEST(Replay, QueuesKeepTheirOrderAmongOtherConstructs) {
  expectSuccess([] {
    for (int pass = 0; pass < 20; ++pass) {
      for (std::size_t i = 0; i < 30; ++i)
        solver().queue(i % 3, 1 + (pass % 2));
      solver().step(7);
      ++solver().queued;
      solver().checkQueues();
    }
  });
}

TEST(Replay, GraphsTakeBoundedMemory) {
  expectSuccess([] {
    for (unsigned seed = 0; seed < 400; ++seed)
      for (int pass = 0; pass < 3; ++pass) {
        std::minstd_rand random(seed + 1);
        for (int i = 0; i < 60; ++i)
          solver().step(random() % 20);
        solver().check();
        REQUIRE(fakeDriver.nodes < 9000);
      }
    REQUIRE(fakeDriver.replayed > 18000);
  });
}

TEST(Replay, LaunchesGoAloneIfTheDriverRefusesAGraph) {
  expectSuccess([] {
    fakeDriver.refusesGraphs = true;
    for (std::size_t i = 0; i < 500; ++i)
      solver().step(i % 2);
    solver().check();
    REQUIRE(fakeDriver.launches == 500 && fakeDriver.replayed == 0);
  });
}

TEST(Replay, ThePresetTurnsItOff) {
  expectSuccess([] {
    gw_add_presets(GW_PRESET_NO_REPLAY);
    for (std::size_t i = 0; i < 500; ++i)
      solver().step(0);
    REQUIRE(fakeDriver.launches == 500);
    solver().check();
    REQUIRE(fakeDriver.replayed == 0);
  });
}

TEST(Replay, AFaultInAGraphNamesItsKernelAlone) {
  expectExit(1, "error: kernel 'kernel_7' failed[^\n]*\n$", [] {
    for (std::size_t i = 0; i < 1000; ++i)
      solver().run(i % 9, i == 700 ? nullptr : solver().values, 1);
    REQUIRE(fakeDriver.replayed > 500);
    gw_settle(nullptr);
  });
}

TEST(Replay, OnlyListedCodePassesAWait) {
  expectSuccess([] {
    solver().step(0);
    const long waits = fakeDriver.waits;
    gw_settle(&codeEnd - 1);
    REQUIRE(solver().isOwed == 1 && fakeDriver.waits == waits);
    gw_settle(&codeEnd);
    REQUIRE(solver().isOwed == 0 && solver().values[0] == 1);
    gw_unregister_code(&solver().list);
    solver().step(0);
    REQUIRE(solver().values[0] == 2);
  });
}

} // namespace
