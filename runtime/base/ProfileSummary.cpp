#include "runtime/base/ProfileSummary.h"

#include "runtime/base/ProfileAdvice.h"
#include "runtime/base/ProfileText.h"
#include "runtime/base/Status.h"

#include <algorithm>
#include <map>

namespace gangway::runtime {
namespace {

constexpr std::size_t mostLines = 10;
/// Bounds that are so close are given as one figure.
constexpr double closeBounds = 1.02;

/// A line's kernels, or its copies in one direction.
struct Row {
  Place place;
  std::string what;
  bool isOnCard = false; ///< Its bytes are of the card's memory.
  double count = 0, seconds = 0;
  Traffic traffic{0, 0.0};
  double cachedSeconds = 0; ///< Of the launches whose data the cache could hold.
};

std::vector<Row> rowsOf(const Figures &figures) {
  std::map<std::pair<Place, std::string>, Row> rows;
  const auto add = [&](const Place &place, const std::string &what, std::int64_t count,
                       double seconds, const Traffic &traffic) -> Row & {
    Row &row = rows.try_emplace({place, what}, Row{place, what}).first->second;
    row.count += static_cast<double>(count);
    row.seconds += seconds;
    row.traffic.add(traffic);
    return row;
  };
  for (const KernelFigures &kernel : figures.kernels) {
    std::string what = kernel.work.isFallback ? "fallback kernel" : "kernel";
    if (kernel.target != figures.target)
      what += " on the host";
    Row &row = add(kernel.place, what, kernel.launches, kernel.seconds, kernel.traffic);
    row.isOnCard = kernel.target == GW_TARGET_GPU;
    if (const std::optional<double> most = kernel.work.traffic.most;
        most && *most <= figures.cacheBytes)
      row.cachedSeconds += kernel.seconds;
  }
  for (const TransferFigures &copy : figures.transfers)
    add(copy.place, copy.isUpload ? "copies to the device" : "copies to the host", copy.count,
        copy.seconds, {copy.bytes, copy.bytes});
  std::vector<Row> sorted;
  sorted.reserve(rows.size());
  for (auto &[key, row] : rows)
    sorted.push_back(std::move(row));
  const bool isEmulated = figures.target == GW_TARGET_EMU;
  std::ranges::sort(sorted, {}, [&](const Row &row) {
    const double cost = isEmulated ? row.traffic.most.value_or(row.traffic.least) : row.seconds;
    return std::tuple(-cost, row.place, row.what);
  });
  sorted.resize(std::min(sorted.size(), mostLines));
  return sorted;
}

/// The figure to show, with the sign that makes it true; or nothing.
std::optional<std::pair<std::string, double>> boundOf(const Traffic &traffic) {
  const auto [least, most] = traffic;
  if (most && *most <= closeBounds * least)
    return {{"", least}};
  if (most && *most > 2 * least)
    return {{"<", *most}};
  return least > 0 ? std::optional(std::pair<std::string, double>(">", least)) : std::nullopt;
}

std::string lineOf(const Figures &figures, const Row &row) {
  std::string bytes = "-";
  std::string rate = "-";
  std::string ofCard = "-";
  if (const auto bound = boundOf(row.traffic)) {
    const auto &[sign, amount] = *bound;
    bytes = sign + bytesText(amount);
    // The time of a very short kernel is lost in that of its launch.
    if (row.seconds > (row.isOnCard ? row.count * figures.launchCost : 0)) {
      rate = sign + bytesText(amount / row.seconds) + "/s";
      if (row.isOnCard && figures.bandwidth > 0)
        ofCard = sign + shareText(amount / row.seconds, figures.bandwidth);
    }
    if (row.isOnCard && 2 * row.cachedSeconds >= row.seconds)
      ofCard = "cached";
  }
  const std::string place = placeText(row.place) + "  " + row.what;
  if (figures.target == GW_TARGET_EMU)
    return format("  %9s %9s  %s\n", grouped(row.count).c_str(), bytes.c_str(), place.c_str());
  return format("  %9s %5s %9s %9s %11s%s  %s\n", timeText(row.seconds).c_str(),
                shareText(row.seconds, figures.parts.run()).c_str(), grouped(row.count).c_str(),
                bytes.c_str(), rate.c_str(),
                figures.target == GW_TARGET_GPU ? format(" %7s", ofCard.c_str()).c_str() : "",
                place.c_str());
}

std::string linesOf(const Figures &figures) {
  const std::vector<Row> rows = rowsOf(figures);
  if (rows.empty())
    return "";
  std::string text = figures.target == GW_TARGET_EMU
                         ? "\nThe lines that move the most\n      count     bytes  line\n"
                         : format("\nThe costliest lines\n       time share     count     bytes  "
                                  "      rate%s  line\n",
                                  figures.target == GW_TARGET_GPU ? " of card" : "");
  for (const Row &row : rows)
    text += lineOf(figures, row);
  return text;
}

struct Counts {
  std::string launches, copies, waits;
};

Counts countsOf(const Figures &figures) {
  double launches = 0;
  double waits = 0;
  double copies = 0;
  double bytes = 0;
  for (const KernelFigures &kernel : figures.kernels) {
    launches += static_cast<double>(kernel.launches);
    waits += static_cast<double>(kernel.waits);
  }
  for (const TransferFigures &copy : figures.transfers) {
    copies += static_cast<double>(copy.count);
    bytes += copy.bytes;
  }
  return {counted(launches, "launch", "launches"),
          copies > 0 ? counted(copies, "copy", "copies") + " of " + bytesText(bytes) + " in all"
                     : "no copies",
          counted(waits, "wait", "waits")};
}

std::string headingOf(const Figures &figures) {
  std::string text =
      figures.target == GW_TARGET_EMU ? "\nWhat the run did" : "\nWhere the time went";
  if (figures.rank)
    text += " in rank " + std::to_string(*figures.rank);
  switch (figures.target) {
  case GW_TARGET_EMU: return text + ", on the emulator\n";
  case GW_TARGET_HOST: return text + ", on the host\n";
  case GW_TARGET_MULTICORE:
    return text + ", on " + counted(figures.multiprocessors, "core\n", "cores\n");
  case GW_TARGET_GPU: break;
  }
  if (figures.bandwidth > 0)
    return text + ", on " + figures.card + " (" + bytesText(figures.bandwidth) + "/s)\n";
  return text + ", on " + figures.card + "\n";
}

std::string partsOf(const Figures &figures) {
  const Counts counts = countsOf(figures);
  if (figures.target == GW_TARGET_EMU)
    return "  " + counts.launches + ", and " + counts.copies +
           "\n  Its times say nothing of a GPU's, so what follows rests on counts and bytes.\n";
  const Figures::Parts &parts = figures.parts;
  std::string text;
  const auto add = [&](const char *name, double seconds, bool hasShare, const std::string &more) {
    text += format("  %-10s %9s %5s  %s", name, timeText(seconds).c_str(),
                   hasShare ? shareText(seconds, parts.run()).c_str() : "", more.c_str());
    text.erase(text.find_last_not_of(' ') + 1) += "\n";
  };
  const bool isOnCard = figures.target == GW_TARGET_GPU;
  add("kernels", parts.kernels, true, counts.launches);
  if (isOnCard) {
    add("transfers", parts.transfers, true, counts.copies);
    add("gaps", parts.gaps, true, "the card is idle for the launches and for " + counts.waits);
    if (parts.otherWork > 0)
      add("other work", parts.otherWork, true, "the card runs what libraries or fills have queued");
  }
  add("host", parts.host, true, "");
  if (isOnCard || parts.startUp > 0)
    add("start-up", parts.startUp, true, "of the device and its code");
  add("profile", parts.profile, false, "its own cost, which the shares leave out");
  add("wall time", parts.run() + parts.profile, false, "");
  if (isOnCard)
    text += wrapped(std::string("The profile waits for each kernel. Without it, the gaps would be "
                                "about as shown, and kernels could overlap the host's work") +
                        (figures.usesQueues ? " and other queues." : "."),
                    "  ");
  if (figures.usesThreads)
    text += "  Threads of the host worked at once, so the lines below may add up to more.\n";
  return text;
}

/// What holds back the costliest kernel, when the profile has no change to offer for any.
std::string limitOf(const Figures &figures) {
  constexpr double nearBandwidth = 0.65;
  const std::vector<Row> rows = rowsOf(figures);
  const auto row = std::ranges::find_if(rows, &Row::isOnCard);
  if (row == rows.end() || figures.bandwidth <= 0 || 2 * row->cachedSeconds >= row->seconds)
    return "";
  const std::string kernel = "The costliest kernel, " + placeText(row->place) + ", ";
  const double possible = figures.bandwidth * row->seconds;
  if (row->traffic.least >= nearBandwidth * possible)
    return wrapped(kernel + "is bound by the card's memory. It goes faster only if it moves less: "
                            "see 'Move fewer bytes' in the guide's speed.md.",
                   "");
  if (row->traffic.most && *row->traffic.most < nearBandwidth * possible)
    return wrapped(kernel + "is well below the card's bandwidth: see 'The kernel is slow for "
                            "another reason' in the guide's speed.md.",
                   "");
  return "";
}

std::string adviceText(const Figures &figures) {
  const std::vector<Advice> all = adviceOn(figures);
  const bool isEmulated = figures.target == GW_TARGET_EMU;
  if (all.empty())
    return isEmulated
               ? "\nNothing to change, as far as counts and bytes can show.\n"
               : "\nNothing to change: the profile finds no fault that costs 5% of the run.\n" +
                     limitOf(figures);
  std::string text = "\nWhat to change, worst first\n";
  int number = 0;
  for (const Advice &advice : all) {
    text += format("  %d. %s: %s", ++number, placeText(advice.place).c_str(), advice.title.c_str());
    if (!isEmulated)
      text += " (up to " + timeText(advice.gain) + ", " +
              shareText(std::min(advice.gain, figures.parts.run()), figures.parts.run()) + ")";
    text += "\n" + wrapped(advice.cause, "     ") + wrapped(advice.remedy, "     ");
    for (const std::string &line : advice.directive)
      text += "       " + line + "\n";
  }
  return all.front().kind == Advice::Kind::SetUp ? text + "\n" + limitOf(figures) : text;
}

} // namespace

std::string summaryOf(const Figures &figures) {
  return headingOf(figures) + partsOf(figures) + linesOf(figures) + adviceText(figures);
}

} // namespace gangway::runtime
