#include "runtime/base/ProfileAdvice.h"

#include "runtime/base/ProfileRemedies.h"

#include <algorithm>
#include <map>

namespace gangway::runtime {
namespace {

using By = TransferFigures::By;
using Kind = Advice::Kind;

constexpr std::size_t mostAdvice = 6;
/// Shares of the run. Several changes of one kind may together be worth what none is alone.
constexpr double realShare = 0.05, shareOfKind = 0.1, leastShare = 0.01;
/// Most programs set up and check on the host, which matters only if it is most of the run.
constexpr double shareOfSetUp = 0.5;
/// No change is worth making for less, in seconds.
constexpr double leastGain = 1e-3;
constexpr std::int64_t fewestPasses = 3;

/// Good kernels get 76% to 93% of an H100's bandwidth, and one with half of that is not starved.
constexpr double goodBandwidth = 0.85, fairBandwidth = 0.4;
/// For each multiprocessor: with fewer threads it mostly waits, and with twice as many it is busy.
/// The special schedules keep many loads in flight from one warp.
constexpr double fewThreads = 128, fewSpecialThreads = 32;
/// A kernel that takes less, in seconds, is too short to be told from the cost of its launch.
constexpr double shortKernel = 10e-6;
/// A kernel's first launch may take so long in the driver, which finds room for its stacks.
constexpr double firstLaunch = 0.01;
/// A thread's iteration that waits for memory takes less.
constexpr double longestStep = 1e-6;
/// The most that an exact division of doubles takes of a multiprocessor's time.
constexpr double divisionTime = 250e-12;
/// A copy of fewer bytes takes about as long as one of none; one of so few may be a scalar's.
constexpr double smallCopy = 65536, scalarCopy = 16;

/// The emulator's weights are in bytes of a card's memory, of which so many pass while one crosses
/// the bus. The caches serve so many accesses in the time of one, and so many additions are done.
constexpr double busWeight = 60, cachedAccesses = 8, operationsOfByte = 5;
/// With no times to confirm it, a fault must weigh this much beside the kernels' proper work.
constexpr double realWeight = 0.25;
/// Runs on the emulator are small, so a loop is long only beside the threads around it.
constexpr double fewestSteps = 64, stepsForEachThread = 8;

class Adviser {
public:
  explicit Adviser(const Figures &figures)
      : figures(figures), isEmulated(figures.target == GW_TARGET_EMU) {
    for (const KernelFigures &kernel : figures.kernels)
      largest = std::max(largest, kernel.work.isNoted ? kernel.work.largestArray
                                                      : kernel.threads * sizeof(float));
  }

  std::vector<Advice> run() {
    addCopies();
    for (const KernelFigures &kernel : figures.kernels)
      if (kernel.target == figures.target && kernel.launches > 0)
        addKernel(kernel);
    if (figures.target == GW_TARGET_GPU) {
      addDivisions();
      addGaps();
    }
    if (figures.target == GW_TARGET_GPU || figures.target == GW_TARGET_MULTICORE)
      addHost();
    return worthwhile();
  }

private:
  void add(Advice advice, double gain) {
    advice.gain = gain;
    const auto same = std::ranges::find_if(found, [&](const Advice &other) {
      return other.kind == advice.kind && other.place == advice.place &&
             other.title == advice.title;
    });
    if (same == found.end()) {
      found.push_back(std::move(advice));
      return;
    }
    advice.gain += same->gain;
    if (gain > same->gain)
      *same = std::move(advice);
    else
      same->gain = advice.gain;
  }

  static double weightOf(const KernelFigures &kernel) {
    const Work &work = kernel.work;
    return static_cast<double>(kernel.launches) *
           std::max({work.traffic.most.value_or(work.traffic.least),
                     work.accessedBytes / cachedAccesses, work.operations / operationsOfByte,
                     kernel.threads * sizeof(double)});
  }

  /// What gains are measured against: the part of the run that grows with its length.
  [[nodiscard]] double whole() const {
    if (!isEmulated) {
      double once = figures.parts.startUp;
      for (const HostStretch &stretch : figures.stretches)
        once += stretch.count < fewestPasses ? stretch.seconds : 0;
      return figures.parts.run() - once;
    }
    double weight = 0;
    for (const KernelFigures &kernel : figures.kernels)
      weight += weightOf(kernel);
    return weight;
  }

  std::vector<Advice> worthwhile() {
    const double all = whole();
    std::map<Kind, double> ofKind;
    for (const Advice &advice : found)
      ofKind[advice.kind] += advice.gain;
    std::erase_if(found, [&](const Advice &advice) {
      if (isEmulated)
        return advice.gain <= realWeight * all;
      const bool isOneOfMany = ofKind[advice.kind] >= shareOfKind * all;
      return advice.gain < std::max(leastGain, (isOneOfMany ? leastShare : realShare) * all);
    });
    std::ranges::sort(found, {}, [](const Advice &advice) {
      return std::tuple(advice.kind == Kind::SetUp, -advice.gain, advice.place, advice.kind);
    });
    found.resize(std::min(found.size(), mostAdvice));
    return std::move(found);
  }

  /// Whether a data region, or fewer updates, would spare most of these copies. A construct that
  /// copies the next few elements in each pass repeats no byte, but pays for each copy.
  static bool isNeedless(const TransferFigures &copy) {
    return copy.passes >= fewestPasses &&
           (copy.repeatedBytes > 0 || (copy.by == By::Construct && isUnder(copy, smallCopy)));
  }

  static bool isUnder(const TransferFigures &copy, double bytes) {
    return copy.bytes <= bytes * static_cast<double>(copy.count);
  }

  [[nodiscard]] double gainOf(const TransferFigures &copy) const {
    if (!isEmulated)
      return copy.seconds * (isUnder(copy, smallCopy) ? 1 : copy.repeatedBytes / copy.bytes);
    // An edge or a few numbers would count for little beside arrays of their real size.
    const bool isBulk = 4 * copy.bytes >= largest * static_cast<double>(copy.passes);
    return isBulk && largest > 0 ? busWeight * copy.repeatedBytes : 0;
  }

  /// One data region ends the copies of all the constructs in its loop.
  void addCopies() {
    std::map<std::pair<bool, Place>, std::vector<const TransferFigures *>> groups;
    for (const TransferFigures &copy : figures.transfers)
      if (const bool isAsked = copy.by == By::Update || copy.by == By::Call; isNeedless(copy))
        groups[{isAsked, isAsked ? Place() : copy.setting.outermostLoop}].push_back(&copy);
    for (auto &[key, copies] : groups) {
      const auto gain = [&](const TransferFigures *copy) { return gainOf(*copy); };
      std::ranges::sort(copies, {},
                        [&](const TransferFigures *copy) { return std::pair(-gain(copy), copy); });
      double total = 0;
      for (const TransferFigures *copy : copies)
        total += gain(copy);
      // A data region names every array, or the advice would come again; but the host is sure to
      // use a scalar, which only a data directive copies so. The names of cheap updates would hide
      // those that matter.
      const double least = leastShare * gain(copies.front());
      const TransferFigures *worst = copies.front();
      std::erase_if(copies, [&, isAsked = key.first](const TransferFigures *copy) {
        return copy != worst && (isAsked ? gain(copy) <= least
                                         : copy->by != By::Construct && isUnder(*copy, scalarCopy));
      });
      add((key.first ? describeUpdates : describeCopies)(copies), total);
    }
  }

  /// The least that the memory would let one launch take.
  [[nodiscard]] double idealOf(const KernelFigures &kernel) const {
    const double bytes =
        kernel.traffic.most.value_or(kernel.traffic.least) / static_cast<double>(kernel.launches);
    return figures.bandwidth > 0 ? bytes / (goodBandwidth * figures.bandwidth) : 0;
  }

  /// The threads that have work during the kernel's longest stretch.
  static double busyThreadsOf(const KernelFigures &kernel) {
    const Work &work = kernel.work;
    const std::optional<double> width = work.serial ? work.serial->width : work.iterations;
    return std::min(kernel.threads,
                    work.isSpecial ? kernel.threads : width.value_or(kernel.threads));
  }

  struct Losses {
    double serial = 0, strided = 0, fallback = 0;
  };

  [[nodiscard]] Losses lossesOnCard(const KernelFigures &kernel) const {
    const Work &work = kernel.work;
    const auto launches = static_cast<double>(kernel.launches);
    const double time = kernel.seconds / launches;
    const double ideal = idealOf(kernel);
    if (time < shortKernel || (kernel.launches < fewestPasses && time < firstLaunch) ||
        ideal * goodBandwidth > fairBandwidth * time)
      return {};
    Losses losses;
    const double threads = busyThreadsOf(kernel);
    const double few = (work.isSpecial ? fewSpecialThreads : fewThreads) * figures.multiprocessors;
    if (threads < few) {
      double lost = std::min(time - ideal, time * (1 - (threads / (2 * few))));
      // Such a loop is beside the parallel ones, which may be what takes the time.
      if (work.serial && work.iterations.value_or(0) >= few && kernel.threads >= few)
        lost = std::min(lost, work.serial->steps.value_or(0) * longestStep);
      losses.serial = launches * lost;
    }
    // Strides are not to blame unless they would take much of the time.
    if (work.strided && figures.bandwidth > 0)
      if (const double lost = work.strided->wastedBytes / figures.bandwidth; 4 * lost > time)
        losses.strided = launches * std::min(time - ideal, 2 * lost);
    if (work.isFallback && work.traffic.most)
      losses.fallback = launches * std::min(time - ideal, time / 2);
    return losses;
  }

  [[nodiscard]] bool isMostlyStrided() const {
    double weight = 0;
    for (const KernelFigures &kernel : figures.kernels)
      weight += kernel.work.strided ? weightOf(kernel) : 0;
    return 2 * weight >= whole();
  }

  [[nodiscard]] Losses lossesOnEmulator(const KernelFigures &kernel) const {
    const Work &work = kernel.work;
    const double weight = weightOf(kernel);
    Losses losses{0, 0, work.isFallback ? 2 * weight : 0};
    // At the real size, a special schedule may well solve the other problems.
    if (work.hasSpecial)
      return losses;
    const double threads = busyThreadsOf(kernel);
    const double steps = std::max(work.serial ? work.serial->steps.value_or(0) : 0,
                                  work.iterations.value_or(0) / kernel.threads);
    const bool isAlone = threads == 1 && (!work.serial || !work.serial->steps);
    if (threads < fewThreads * figures.multiprocessors && work.isNoted && steps >= fewestSteps &&
        (steps >= stepsForEachThread * threads || (work.isSized && !work.serial)))
      losses.serial = steps * std::max(work.accessedBytes / cachedAccesses, steps * threads) *
                      static_cast<double>(kernel.launches);
    else if (isAlone && work.serial)
      losses.serial = fewestSteps * weight;
    // The edges of a grid are strided in any program, and count for less as it grows.
    if (work.strided && (work.strided->walker || work.strided->isRecord || isMostlyStrided()))
      if (const double lost = work.strided->wastedBytes * static_cast<double>(kernel.launches);
          lost > weight)
        losses.strided = lost - weight;
    return losses;
  }

  [[nodiscard]] Losses lossesOnCores(const KernelFigures &kernel) const {
    const Work &work = kernel.work;
    if (figures.multiprocessors < 2 || kernel.threads > 1 || !work.serial ||
        work.iterations.value_or(2) > 1)
      return {};
    return {kernel.seconds * (1 - (1.0 / figures.multiprocessors))};
  }

  /// A kernel gets one piece of advice, since mending its worst fault changes the rest.
  void addKernel(const KernelFigures &kernel) {
    if (figures.target == GW_TARGET_HOST)
      return;
    const auto [serial, strided, fallback] = figures.target == GW_TARGET_GPU ? lossesOnCard(kernel)
                                             : isEmulated ? lossesOnEmulator(kernel)
                                                          : lossesOnCores(kernel);
    const double most = std::max({serial, strided, fallback});
    if (most <= 0)
      return;
    const std::optional<SerialPart> &part = kernel.work.serial;
    // The best kernel would have kept a loop that a directive keeps in order.
    if (kernel.work.isFallback &&
        (fallback >= most || !part || part->loop.cause != OrderedLoop::Cause::Seq))
      add(describeFallback(kernel), most);
    else if (serial >= strided)
      add(describeSerial(figures, kernel, busyThreadsOf(kernel)), serial);
    else
      add(describeStrided(kernel), strided);
  }

  /// One flag mends all such kernels, so they get one piece of advice.
  void addDivisions() {
    const KernelFigures *worst = nullptr;
    double most = 0;
    double total = 0;
    int count = 0;
    for (const KernelFigures &kernel : figures.kernels) {
      const auto launches = static_cast<double>(kernel.launches);
      if (kernel.target != GW_TARGET_GPU || kernel.launches < fewestPasses ||
          kernel.seconds < shortKernel * launches)
        continue;
      const double lost =
          std::min(kernel.seconds - (launches * idealOf(kernel)),
                   launches * kernel.work.divisions * divisionTime / figures.multiprocessors);
      if (lost < shareOfKind * kernel.seconds)
        continue;
      total += lost;
      ++count;
      if (lost > most) {
        most = lost;
        worst = &kernel;
      }
    }
    if (worst)
      add(describeDivisions(*worst, count - 1), total);
  }

  /// A host loop that launches several kernels is most likely that of the time steps.
  [[nodiscard]] bool isAloneInItsLoop(const KernelFigures &kernel) const {
    return std::ranges::none_of(figures.kernels, [&](const KernelFigures &other) {
      return other.place != kernel.place && other.place.function == kernel.place.function &&
             other.setting.innermostLoop == kernel.setting.innermostLoop;
    });
  }

  void addGaps() {
    const KernelFigures *smallest = nullptr;
    const KernelFigures *awaited = nullptr;
    double launches = 0;
    double waits = 0;
    double lost = 0;
    for (const KernelFigures &kernel : figures.kernels) {
      if (kernel.target != GW_TARGET_GPU)
        continue;
      const auto count = static_cast<double>(kernel.launches);
      if (kernel.seconds < shortKernel * count &&
          kernel.work.iterations.value_or(kernel.threads) < figures.residentThreads / 2) {
        launches += count;
        lost += kernel.seconds + (count * figures.launchCost);
        smallest = smallest && smallest->launches >= kernel.launches ? smallest : &kernel;
      }
      waits += static_cast<double>(kernel.waits);
      awaited = awaited && awaited->waits >= kernel.waits ? awaited : &kernel;
    }
    // The edges of a grid have small kernels in any program, and these figures are estimates.
    const double least = 2 * shareOfKind * whole();
    if (smallest && lost >= least)
      add(describeSmall(figures, *smallest, launches, isAloneInItsLoop(*smallest)), lost);
    if (const double idle = waits * (figures.roundTrip - figures.launchCost);
        awaited && 2 * idle >= least)
      add(describeWaits(figures, *awaited, waits), idle);
  }

  void addHost() {
    const double all = figures.parts.run() - figures.parts.startUp;
    const double repeated = whole();
    for (const HostStretch &stretch : figures.stretches) {
      const bool isRepeated = stretch.count >= fewestPasses;
      if ((stretch.after.line || stretch.before.line) &&
          (isRepeated ? 2 * stretch.seconds >= realShare * repeated
                      : figures.parts.host >= shareOfSetUp * all &&
                            2 * stretch.seconds >= shareOfSetUp * all))
        add(describeHost(figures, stretch, isRepeated), stretch.seconds);
    }
  }

  const Figures &figures;
  bool isEmulated;
  double largest = 0; ///< The bytes of the largest array that a kernel uses.
  std::vector<Advice> found;
};

} // namespace

std::vector<Advice> adviceOn(const Figures &figures) { return Adviser(figures).run(); }

} // namespace gangway::runtime
