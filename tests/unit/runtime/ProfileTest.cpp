// The profile's accounts, and the advice that follows from given figures. The card is an H100.
#include "runtime/base/DistinctBytes.h"
#include "runtime/base/ProfileAdvice.h"
#include "runtime/base/ProfileLedger.h"
#include "runtime/base/ProfileSummary.h"
#include "runtime/base/ProfileText.h"

#include <gtest/gtest.h>

#include <random>
#include <set>

using namespace gangway::runtime;

namespace {

using By = TransferFigures::By;
using Cause = OrderedLoop::Cause;
using Kind = Advice::Kind;
using Kinds = std::vector<Kind>;

void visit(const Lattice &section, std::size_t axis, std::int64_t at, std::set<std::int64_t> &all) {
  if (axis == section.axes.size())
    for (std::int64_t byte = 0; byte < section.width; ++byte)
      all.insert(at + byte);
  else
    for (std::int64_t i = 0; i < section.axes[axis].count; ++i)
      visit(section, axis + 1, at + (i * section.axes[axis].stride), all);
}

TEST(DistinctBytes, AgreesWithVisitingEachByte) {
  std::mt19937 random(1); // NOLINT(*-random-generator-seed, cert-msc*): the test must repeat.
  const auto below = [&](std::int64_t end) { return static_cast<std::int64_t>(random() % end); };
  constexpr std::array<std::int64_t, 9> strides{0, 2, 4, -4, 6, 24, -24, 30, 200};
  int counted = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    std::vector<Lattice> sections(1 + below(4));
    std::set<std::int64_t> all;
    for (Lattice &section : sections) {
      section = {below(100) - 50, 1 + below(4), {}};
      for (std::int64_t axes = below(4); axes > 0; --axes)
        section.axes.push_back({below(7), strides.at(below(strides.size()))});
      visit(section, 0, section.begin, all);
    }
    const std::optional<std::int64_t> bytes = distinctBytes(sections);
    counted += bytes.has_value();
    ASSERT_EQ(bytes.value_or(all.size()), all.size()) << "trial " << trial;
  }
  EXPECT_GT(counted, 1500);
}

TEST(DistinctBytes, CountsAHugeStencilOnce) {
  constexpr std::int64_t n = 10000;
  constexpr std::int64_t inner = n - 2;
  std::vector<Lattice> points;
  for (const std::int64_t shift : {std::int64_t{0}, std::int64_t{1}, n, n * n})
    for (const int sign : {-8, 8})
      points.push_back({sign * shift, 8, {{inner, 8}, {inner, 8 * n}, {inner, 8 * n * n}}});
  EXPECT_EQ(distinctBytes(points), 8 * inner * inner * (inner + 6));
  EXPECT_EQ(distinctBytes({{0, 8, {{INT64_MAX, INT64_MAX}}}}), std::nullopt);
}

TEST(ProfileText, RoundsToThreeDigits) {
  EXPECT_EQ(bytesText(0), "0 B");
  EXPECT_EQ(bytesText(999), "999 B");
  EXPECT_EQ(bytesText(9996), "10.0 kB");
  EXPECT_EQ(bytesText(999'600), "1.00 MB");
  EXPECT_EQ(timeText(0.01234), "12.3 ms");
  EXPECT_EQ(timeText(4321), "4,321 s");
}

Figures card() {
  Figures figures;
  figures.target = GW_TARGET_GPU;
  figures.card = "H100";
  figures.bandwidth = 3352e9;
  figures.cacheBytes = 50 << 20;
  figures.multiprocessors = 132;
  figures.residentThreads = 132 * 2048;
  figures.roundTrip = 8e-6;
  figures.launchCost = 2e-6;
  return figures;
}

/// A thousand launches with a thread for each 16 bytes.
KernelFigures &addKernel(Figures &figures, double bytes, double seconds) {
  KernelFigures &kernel = figures.kernels.emplace_back();
  kernel.place = {"a.f90", 10 * std::ssize(figures.kernels), "step"};
  kernel.setting = {true, false, false, {"a.f90", 90, "main"}, 0};
  kernel.target = figures.target;
  kernel.launches = 1000;
  kernel.seconds = 1000 * seconds;
  kernel.threads = bytes / 16;
  kernel.work.isNoted = true;
  kernel.work.traffic = {bytes, bytes};
  kernel.work.accessedBytes = bytes;
  kernel.work.largestArray = bytes / 2;
  kernel.work.iterations = kernel.threads;
  kernel.traffic.add(kernel.work.traffic, 1000);
  figures.parts.kernels += kernel.seconds;
  figures.parts.gaps += 1000 * figures.launchCost;
  return kernel;
}

TransferFigures &addCopies(Figures &figures, const char *name, By by, bool isUpload, double bytes,
                           std::int64_t count = 1000) {
  const double all = bytes * static_cast<double>(count);
  figures.parts.transfers += all / 40e9;
  const KernelFigures &kernel = figures.kernels.at(0);
  return figures.transfers.emplace_back(kernel.place, kernel.setting, name, isUpload, by, count,
                                        count, all / 40e9, all, all - bytes);
}

void makeSerial(KernelFigures &kernel, double threads, Cause cause) {
  kernel.work.serial = {{12, cause, "Why", "How"}, kernel.threads / threads, threads};
  kernel.work.iterations = kernel.threads = threads;
}

Kinds kindsOf(const Figures &figures) {
  Kinds kinds;
  for (const Advice &advice : adviceOn(figures))
    kinds.push_back(advice.kind);
  return kinds;
}

/// Whether the summary has `words`, however its lines are broken and its columns padded.
testing::AssertionResult says(const Figures &figures, const std::string &words) {
  const std::string summary = summaryOf(figures);
  std::string text;
  for (const char each : summary)
    if (each != ' ' && each != '\n')
      text += each;
    else if (!text.ends_with(' '))
      text += ' ';
  return testing::AssertionResult(text.find(words) != std::string::npos) << summary;
}

TEST(Advice, NoneForAKernelThatFillsTheBandwidth) {
  Figures figures = card();
  addKernel(figures, 1e9, 1e9 / 3088e9);
  addCopies(figures, "a", By::DataRegion, true, 1e9, 1);
  figures.parts.startUp = 5;
  EXPECT_TRUE(says(figures, "324 ms 6% 1,000 1.00 TB 3.09 TB/s 92% a.f90:10 kernel"));
  EXPECT_TRUE(says(figures, "1.00 GB 40.0 GB/s - a.f90:10 copies to the device"));
  EXPECT_TRUE(says(figures, "Nothing to change"));
}

TEST(Advice, NoneForArithmeticEvenWithStrides) {
  Figures figures = card();
  addKernel(figures, 1e8, 5e-3).work.strided = {"a", 11, 10, 64, std::nullopt, true, 4e8};
  EXPECT_EQ(kindsOf(figures), Kinds());
}

TEST(Advice, NoShareOfTheBandwidthForDataInTheCache) {
  Figures figures = card();
  addKernel(figures, 4e7, 8e-6);
  EXPECT_TRUE(says(figures, "5.00 TB/s cached"));
  EXPECT_EQ(kindsOf(figures), Kinds());
}

TEST(Advice, BytesThatAreNotKnownAreBoundedOrLeftOut) {
  Figures figures = card();
  addKernel(figures, 1e9, 1e-3).traffic = {1e12, std::nullopt};
  addKernel(figures, 1e9, 1e-3).traffic = {0, 2e12};
  addKernel(figures, 1e9, 1e-3).traffic = {0, std::nullopt};
  EXPECT_TRUE(says(figures, ">1.00 TB >1.00 TB/s >30% a.f90:10"));
  EXPECT_TRUE(says(figures, "<2.00 TB <2.00 TB/s <60% a.f90:20"));
  EXPECT_TRUE(says(figures, "1,000 - - - a.f90:30"));
}

TEST(Advice, OneDataRegionForAllTheCopiesInALoop) {
  Figures figures = card();
  addKernel(figures, 1e9, 4e-4);
  addCopies(figures, "u(1:n)", By::Construct, true, 5e8);
  addCopies(figures, "u(1:n)", By::Construct, false, 5e8);
  addCopies(figures, "f", By::DataRegion, true, 4e8).place.line = 30;
  EXPECT_EQ(kindsOf(figures), Kinds{Kind::Copies});
  EXPECT_TRUE(says(figures, "'!$acc data copy(...)' around the loop at line 90, in 'main', with "
                            "the names that these arrays have there: u, f in 'step'."));
  for (TransferFigures &copy : figures.transfers)
    copy.setting.outermostLoop.function = "step";
  EXPECT_TRUE(says(figures, "below around the loop at line 90. Where"));
  EXPECT_TRUE(says(figures, " !$acc data copy(f, u) "));
  for (TransferFigures &copy : figures.transfers)
    copy.setting = {false, true, false, {}, 0};
  EXPECT_TRUE(says(figures, "'#pragma omp target data map(tofrom: ...)' around "
                            "the loop that calls 'step'"));
}

TEST(Advice, TheDataRegionNamesEveryArrayAndNoScalar) {
  Figures figures = card();
  addKernel(figures, 1e9, 4e-4).setting.outermostLoop.function = "step";
  addCopies(figures, "u", By::Construct, true, 5e8);
  addCopies(figures, "norm", By::DataRegion, false, 8);
  addCopies(figures, "history(it:it)", By::Construct, false, 8).repeatedBytes = 0;
  for (char letter = 'a'; letter < 'n'; ++letter)
    addCopies(figures, (std::string("table_") + letter).c_str(), By::Construct, true, 800);
  EXPECT_EQ(adviceOn(figures).at(0).directive,
            (std::vector<std::string>{
                "!$acc data copy(history, table_a, table_b, table_c, table_d, table_e, &",
                "!$acc& table_f, table_g, table_h, table_i, table_j, table_k, table_l, &",
                "!$acc& table_m, u)"}));
}

TEST(Advice, DivisionsOnlyWhereTheyExplainLostTime) {
  Figures figures = card();
  addKernel(figures, 1e9, 1e9 / 3000e9).work.divisions = 1e8;
  addKernel(figures, 1e9, 1e9 / 2000e9).work.divisions = 1e3;
  EXPECT_EQ(kindsOf(figures), Kinds());
  figures.kernels[1].work.divisions = 1e8;
  EXPECT_EQ(kindsOf(figures), Kinds{Kind::Divisions});
  EXPECT_TRUE(says(figures, "a.f90:20: exact divisions"));
}

TEST(Advice, ALongSetUpNeitherLeadsNorHidesAFault) {
  Figures figures = card();
  const Place place = addKernel(figures, 1e9, 4e-4).place;
  figures.parts.host = 100;
  figures.stretches = {{{}, place, 1, 100}};
  EXPECT_TRUE(says(figures, "a.f90:10, is bound by the card's memory"));
  addCopies(figures, "u", By::Construct, true, 4e6);
  EXPECT_EQ(kindsOf(figures), (Kinds{Kind::Copies, Kind::SetUp}));
}

TEST(Advice, UpdatesOnlyIfTheyCost) {
  Figures figures = card();
  addKernel(figures, 1e9, 4e-4);
  addCopies(figures, "edge", By::Update, false, 1e5);
  EXPECT_EQ(kindsOf(figures), Kinds());
  addCopies(figures, "u", By::Update, false, 5e8, 10);
  EXPECT_EQ(kindsOf(figures), Kinds{Kind::Updates});
}

TEST(Advice, FewThreadsAreAFaultOnlyIfTheyAreSlow) {
  Figures figures = card();
  KernelFigures &kernel = addKernel(figures, 1e9, 1e9 / 2226e9);
  makeSerial(kernel, 8192, Cause::Dependence);
  EXPECT_EQ(kindsOf(figures), Kinds());
  figures.parts.kernels = kernel.seconds *= 10;
  EXPECT_EQ(kindsOf(figures), Kinds{Kind::Serial});
  EXPECT_TRUE(says(figures, "8,192 threads busy, where the card holds 270,336. The loop at line 12 "
                            "runs in order. Why. How."));
}

TEST(Advice, AShortSerialLoopBesideAHeavyParallelOneIsNotBlamed) {
  Figures figures = card();
  addKernel(figures, 1e8, 1e-2).work.serial = {{12, Cause::Dependence, "Why", "How"}, 20, 1};
  EXPECT_EQ(kindsOf(figures), Kinds());
}

TEST(Advice, StridesThatExplainTheTime) {
  Figures figures = card();
  addKernel(figures, 1e9, 2e-3).work.strided = {
      "q", 13, 11, 32768, OrderedLoop{12, Cause::Seq, "", ""}, false, 6e9};
  EXPECT_EQ(kindsOf(figures), Kinds{Kind::Strided});
  EXPECT_TRUE(says(figures, "take off 'seq'"));
  EXPECT_TRUE(says(figures, "the index of the loop at line 11 comes first"));
}

TEST(Advice, WorstFirstAndOnlyForARealShare) {
  Figures figures = card();
  makeSerial(addKernel(figures, 1e6, 1e-3), 1, Cause::Seq);
  makeSerial(addKernel(figures, 1e4, 2e-5), 1, Cause::Seq);
  KernelFigures &fallback = addKernel(figures, 1e6, 1e-2);
  makeSerial(fallback, 1, Cause::Dependence);
  fallback.work.isFallback = true;
  fallback.work.overlapping = "'x' and 'y'";
  EXPECT_EQ(kindsOf(figures), (Kinds{Kind::Fallback, Kind::Serial}));
  EXPECT_TRUE(says(figures, "since 'x' and 'y' overlap"));
}

TEST(Advice, TinyKernelsAndTheirWaits) {
  Figures figures = card();
  addKernel(figures, 1600, 1e-6).setting.innermostLoop = 8;
  EXPECT_EQ(kindsOf(figures), Kinds{Kind::Small});
  EXPECT_TRUE(says(figures, "the loop at line 8 are independent, make that the parallel loop"));
  figures.kernels[0].waits = 1000;
  figures.parts.gaps = 1000 * figures.roundTrip;
  EXPECT_EQ(kindsOf(figures), (Kinds{Kind::Waits, Kind::Small}));
  addKernel(figures, 1600, 1e-6).setting.innermostLoop = 8;
  EXPECT_FALSE(says(figures, "make that the parallel loop"));
  addKernel(figures, 1e9, 4e-4);
  EXPECT_EQ(kindsOf(figures), Kinds());
}

TEST(Advice, TheHostInTheLoopButNotAModestSetUp) {
  Figures figures = card();
  const Place place = addKernel(figures, 1e9, 4e-4).place;
  figures.parts.host = 0.2;
  figures.stretches = {{{}, place, 1, 0.2}};
  EXPECT_EQ(kindsOf(figures), Kinds());
  figures.stretches = {{place, place, 1000, 0.2}};
  EXPECT_EQ(kindsOf(figures), Kinds{Kind::Host});
}

TEST(Advice, TheEmulatorsTimesCountForNothing) {
  Figures figures = card();
  figures.target = GW_TARGET_EMU;
  addKernel(figures, 65536, 1);
  addCopies(figures, "edge", By::Update, false, 512).seconds = 1000;
  EXPECT_EQ(kindsOf(figures), Kinds());
  addCopies(figures, "u", By::Construct, true, 32768).seconds = 0;
  EXPECT_EQ(kindsOf(figures), Kinds{Kind::Copies});
  EXPECT_FALSE(says(figures, "%"));
}

/// A hundred steps of two kernels of 20 us, with a wait and 50 us of the host after the second.
TEST(Ledger, TakesItsOwnWaitsOutAndAddsUp) {
  constexpr double us = 1e-6;
  const std::array<gw_site, 2> sites{{{"a.c", "f", 1}, {"a.c", "f", 2}}};
  const Grid grid;
  Ledger ledger;
  ledger.facts = card();
  ledger.enter(nullptr, 0);
  double now = 0.3;
  ledger.leave(&Figures::Parts::startUp, now);
  const auto pass = [&](Act act, const gw_site &site, double seconds) {
    ledger.enter(&site, now);
    const double start = std::exchange(now, now + seconds);
    ledger.leave({act, &site, GW_TARGET_GPU, nullptr, nullptr, "k", 0, nullptr, &grid},
                 {start, now}, {});
  };
  for (int step = 0; step < 100; ++step) {
    pass(Act::Launch, sites[0], 28 * us);
    pass(Act::Launch, sites[1], 28 * us);
    pass(Act::Wait, sites[1], 1 * us);
    now += 50 * us;
  }
  pass(Act::Wait, sites[1], 1000 * us);
  const Figures figures = ledger.finish(now);
  const Figures::Parts &parts = figures.parts;
  const auto inUs = [](double seconds) { return std::llround(seconds / us); };
  EXPECT_EQ((std::array{inUs(parts.kernels), inUs(parts.gaps), inUs(parts.host),
                        inUs(parts.otherWork), inUs(parts.startUp), inUs(parts.profile)}),
            (std::array<long long, 6>{4000, 1000, 5000, 1000, 300000, 700}));
  EXPECT_EQ(inUs(parts.run() + parts.profile), inUs(now));
  EXPECT_EQ(figures.kernels.at(0).waits, 0);
  EXPECT_EQ(figures.kernels.at(1).waits, 100);
}

TEST(Ledger, LearnsTheRoundTripFromATinyKernel) {
  const std::array<gw_site, 2> sites{{{"a.c", "f", 1}, {"a.c", "f", 2}}};
  const Grid grid;
  Ledger ledger;
  ledger.facts = card();
  double now = 0;
  for (int step = 0; step < 100; ++step)
    for (const gw_site &site : sites) {
      ledger.enter(&site, now);
      const double start = std::exchange(now, now + (site.line == 1 ? 13e-6 : 32e-6));
      ledger.leave({Act::Launch, &site, GW_TARGET_GPU, nullptr, nullptr, "k", 0, nullptr, &grid},
                   {start, now}, {});
    }
  const Figures figures = ledger.finish(now);
  EXPECT_NEAR(figures.kernels.at(0).seconds, 100e-6, 1e-9);
  EXPECT_NEAR(figures.kernels.at(1).seconds, 2000e-6, 1e-9);
  EXPECT_NEAR(figures.parts.run() + figures.parts.profile, now, 1e-9);
}

} // namespace
