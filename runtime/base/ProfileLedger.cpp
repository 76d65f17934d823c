#include "runtime/base/ProfileLedger.h"

#include "runtime/base/Words.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

namespace gangway::runtime {
namespace {

using By = TransferFigures::By;
using Parts = Figures::Parts;

/// Less than this between two activities, in seconds, is the runtime's own work on a directive.
constexpr double shortestStretch = 5e-6;
/// A wait that takes more round trips than this is for real work.
constexpr double longestIdleWait = 4;
/// Less than this share of the run in such waits may be only the system's pauses.
constexpr double noise = 0.002;
/// What the least kernel adds to the cost of its launch, and the launches that give a steady mean.
constexpr double leastKernel = 1e-6, steadyLaunches = 20;

Place placeOf(const gw_site *site) {
  return site ? Place{site->file, site->line, site->function} : Place();
}

/// Sizes within a factor of about four share a class.
int classOf(double size) { return std::ilogb(size + 1) / 2; }

} // namespace

void Ledger::advance(double Parts::*part, double now) {
  if (now > cursor)
    parts.*part += now - std::exchange(cursor, now);
}

void Ledger::enter(const gw_site *site, double now) {
  if (entered++ > 0)
    return;
  const double seconds = now - cursor;
  const bool isOfHost = seconds >= shortestStretch;
  advance(isOfHost || facts.target != GW_TARGET_GPU ? &Parts::host : &Parts::gaps, now);
  unplaced += isOfHost ? seconds : 0;
  // Work with no place of its own, such as the device's start, does not end a stretch.
  if (site)
    endStretch(placeOf(site));
}

void Ledger::endStretch(Place place) {
  if (unplaced > 0) {
    HostStretch &stretch = stretches[{lastPlace, place}];
    ++stretch.count;
    stretch.seconds += std::exchange(unplaced, 0);
  }
  lastPlace = std::move(place);
}

void Ledger::leave(double Parts::*part, double now) {
  if (--entered == 0 || part != &Parts::profile)
    advance(part, now);
}

void Ledger::chargeProfile(bool isInside, double now) {
  if (entered == (isInside ? 1 : 0))
    advance(&Parts::profile, now);
}

void Ledger::leave(const Activity &activity, const Timing &timing, const Work &work) {
  const bool isOnCard = activity.target == GW_TARGET_GPU;
  // While another thread has work under way, the time is that work's.
  const auto pass = [&](double Parts::*part, double end) {
    if (entered == 1)
      advance(part, end);
  };
  const auto passWait = [&](double end) {
    const bool isBusy = end - cursor > longestIdleWait * facts.roundTrip;
    double Parts::*const onCard = isBusy ? &Parts::otherWork : &Parts::gaps;
    pass(isOnCard ? onCard : &Parts::profile, end);
  };
  const double seconds = timing.end - timing.start;
  facts.usesQueues |= activity.stream != nullptr;
  facts.usesThreads |= entered > 1;
  switch (activity.act) {
  case Act::Launch: {
    const double trip = isOnCard ? std::min(seconds, facts.roundTrip) : 0;
    passWait(timing.start);
    pass(&Parts::gaps, timing.start + trip);
    advance(&Parts::kernels, timing.end);
    addLaunch(activity, seconds - trip, work);
    break;
  }
  case Act::Upload:
  case Act::Download:
  case Act::Copy: {
    // Only a copy to the host makes a plain run wait.
    const double trip =
        isOnCard && activity.act != Act::Download ? std::min(seconds / 2, facts.roundTrip) : 0;
    passWait(timing.start);
    pass(&Parts::profile, timing.start + trip);
    advance(&Parts::transfers, timing.end);
    if (activity.act != Act::Copy)
      addTransfer(activity, seconds - trip);
    if (activity.act == Act::Download && !activity.stream)
      running = nullptr;
    break;
  }
  case Act::Wait:
    passWait(timing.end);
    noteWait(activity.site, !activity.isImplicit);
    break;
  default: pass(&Parts::profile, timing.end); break;
  }
  --entered;
}

void Ledger::addLaunch(const Activity &activity, double seconds, const Work &work) {
  const Place place = placeOf(activity.site);
  const auto threads =
      static_cast<double>(volumeOf(activity.grid->blocks) * volumeOf(activity.grid->threads));
  std::string name = activity.name ? activity.name : "";
  name += work.isFallback ? "+" : "";
  KernelFigures &kernel =
      kernels[{place, activity.target, name, classOf(work.accessedBytes), classOf(threads)}];
  if (kernel.launches++ == 0) {
    kernel.place = place;
    kernel.target = activity.target;
    kernel.setting = work.isNoted ? settings[threadNumber()] : Setting{.isFortran = true};
    kernel.setting.isOpenMp = work.isNoted && speaksOpenMp;
  }
  kernel.seconds += seconds;
  kernel.threads = threads;
  kernel.work = work;
  kernel.traffic.add(work.traffic);
  if (activity.target == GW_TARGET_GPU) {
    idle += facts.launchCost;
    running = &kernel;
  }
}

void Ledger::addTransfer(const Activity &activity, double seconds) {
  const Place place = placeOf(activity.site);
  const bool isUpload = activity.act == Act::Upload;
  const std::string name = activity.name ? activity.name : "";
  auto &[copy, lowest, highest] = transfers[{place, name, isUpload}];
  const auto *begin = static_cast<const char *>(activity.host ? activity.host : activity.address);
  const auto bytes = static_cast<double>(activity.bytes);
  if (copy.count++ == 0) {
    copy.place = place;
    copy.name = name;
    copy.isUpload = isUpload;
    copy.setting.isOpenMp = speaksOpenMp;
    lowest = highest = begin;
  }
  const char *end = begin + activity.bytes;
  const char *first = std::max(lowest, begin, std::less());
  if (const char *last = std::min(highest, end, std::less()); std::less()(first, last))
    copy.repeatedBytes += static_cast<double>(last - first);
  lowest = std::min(lowest, begin, std::less());
  highest = std::max(highest, end, std::less());
  copy.seconds += seconds;
  copy.bytes += bytes;
}

void Ledger::noteDirective(const gw_site &site, gw_directive kind, const Setting &setting) {
  Directive &directive = directives[placeOf(&site)];
  if (directive.passes++ == 0)
    directive.setting = setting;
  switch (kind) {
  case GW_DATA: directive.by = By::DataRegion; break;
  case GW_ENTER_DATA:
  case GW_EXIT_DATA: directive.by = By::EnterOrExit; break;
  case GW_UPDATE: directive.by = By::Update; break;
  default:
    directive.by = By::Construct;
    settings[threadNumber()] = setting;
    break;
  }
}

void Ledger::noteWait(const gw_site *site, bool isAskedFor) {
  if (!running)
    return;
  ++running->waits;
  running->waitPlace = placeOf(site);
  running->isWaitAskedFor = isAskedFor;
  running = nullptr;
  idle += facts.roundTrip - facts.launchCost;
}

/// A launch and a wait take some microseconds longer than the round trip of a fill, which would
/// be most of a tiny kernel's time. The shortest kernel shows how many, if it is that tiny.
void Ledger::correctRoundTrip() {
  double shortest = facts.roundTrip;
  for (const KernelFigures &kernel : std::views::values(kernels))
    if (const auto launches = static_cast<double>(kernel.launches);
        kernel.target == GW_TARGET_GPU && launches >= steadyLaunches)
      shortest = std::min(shortest, kernel.seconds / launches);
  if (shortest == facts.roundTrip || shortest <= leastKernel)
    return;
  const double excess = shortest - leastKernel;
  facts.roundTrip += excess;
  for (KernelFigures &kernel : std::views::values(kernels)) {
    if (kernel.target != GW_TARGET_GPU)
      continue;
    const double taken =
        std::min({kernel.seconds, parts.kernels, excess * static_cast<double>(kernel.launches)});
    kernel.seconds -= taken;
    parts.kernels -= taken;
    parts.gaps += taken;
    idle += excess * static_cast<double>(kernel.waits);
  }
}

Figures Ledger::finish(double now) {
  enter(nullptr, now);
  leave(&Parts::host, now);
  endStretch({});
  correctRoundTrip();
  Figures figures = facts;
  figures.parts = parts;
  figures.parts.gaps = std::min(idle, parts.gaps);
  figures.parts.profile += parts.gaps - figures.parts.gaps;
  if (parts.otherWork < noise * figures.parts.run())
    figures.parts.profile += std::exchange(figures.parts.otherWork, 0);
  for (const KernelFigures &kernel : std::views::values(kernels))
    figures.kernels.push_back(kernel);
  for (const Copies &copies : std::views::values(transfers)) {
    TransferFigures &copy = figures.transfers.emplace_back(copies.figures);
    copy.passes = copy.count;
    if (const auto found = directives.find(copy.place); found != directives.end()) {
      copy.setting = found->second.setting;
      copy.setting.isOpenMp = copies.figures.setting.isOpenMp;
      copy.by = found->second.by;
      copy.passes = std::min(found->second.passes, copy.count);
    }
  }
  for (const auto &[places, stretch] : stretches)
    figures.stretches.push_back({places.first, places.second, stretch.count, stretch.seconds});
  return figures;
}

} // namespace gangway::runtime
