#include "runtime/base/ProfileRemedies.h"

#include "runtime/base/ProfileText.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <set>
#include <utility>

namespace gangway::runtime {
namespace {

using By = TransferFigures::By;
using Cause = OrderedLoop::Cause;
using Kind = Advice::Kind;
using Copies = std::span<const TransferFigures *const>;

/// Of a line to paste. Fixed form allows no more.
constexpr std::size_t mostColumns = 72;

std::string lineText(std::int64_t line) { return "line " + std::to_string(line); }

std::string sentence(std::string text) {
  if (!text.empty())
    text[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(text[0])));
  return text;
}

/// Without a clause's section, whose bounds may mean nothing elsewhere.
std::string variableOf(const TransferFigures &copy) {
  const std::string &name = copy.name;
  const std::size_t colon = name.find(':');
  return colon == std::string::npos ? name : name.substr(0, name.find_last_of("[(", colon));
}

std::vector<std::string> variablesOf(Copies copies) {
  std::vector<std::string> names;
  for (const TransferFigures *copy : copies)
    if (const std::string name = variableOf(*copy);
        !name.empty() && std::ranges::find(names, name) == names.end())
      names.push_back(name);
  return names;
}

/// `'a', 'b' and 'c' are`.
std::string subjectOf(Copies copies) {
  const std::vector<std::string> names = variablesOf(copies);
  if (names.empty())
    return "data is";
  const std::size_t shown = names.size() > 4 ? 3 : names.size();
  std::string text;
  for (std::size_t i = 0; i < shown; ++i) {
    if (i > 0)
      text += i + 1 == names.size() ? " and " : ", ";
    text += "'" + names[i] + "'";
  }
  if (shown < names.size())
    text += " and " + grouped(static_cast<double>(names.size() - shown)) + " more";
  return text + (names.size() == 1 ? " is" : " are");
}

/// `ran 200 times, and moved 3.20 GB`, and where else that happens.
std::string extentOf(Copies copies) {
  std::set<Place> others;
  double bytes = 0;
  for (const TransferFigures *copy : copies) {
    others.insert(copy->place);
    bytes += copy->bytes;
  }
  others.erase(copies[0]->place);
  std::string text = "ran " + counted(static_cast<double>(copies[0]->passes), "time", "times");
  if (others.empty())
    return text + ", and moved " + bytesText(bytes) + ".";
  text += ". With " + placeText(*others.begin());
  if (others.size() > 1)
    text += " and " + counted(static_cast<double>(others.size() - 1), "other line", "other lines");
  return text + ", it moved " + bytesText(bytes) + ".";
}

std::string openingOfRegion(const Setting &setting) {
  return std::string(setting.isFortran ? "!$" : "#pragma ") +
         (setting.isOpenMp ? "omp target data map(tofrom: " : "acc data copy(");
}

/// The directive that would keep the data on the device. It brings all of it back: an array that
/// one line only reads may be written by another, or under another name.
std::vector<std::string> regionFor(Copies copies) {
  const Setting &setting = copies[0]->setting;
  std::vector<std::string> names = variablesOf(copies);
  std::ranges::sort(names);
  std::vector<std::string> lines{openingOfRegion(setting)};
  for (const std::string &name : names) {
    const std::string item = name + (setting.isFortran ? "" : "[...]") + ", ";
    if (lines.back().size() + item.size() >= mostColumns) {
      lines.back() += setting.isFortran ? "&" : "\\";
      lines.push_back(setting.isFortran ? lines[0].substr(0, 5) + "& " : "  ");
    }
    lines.back() += item;
  }
  lines.back().replace(lines.back().size() - 2, 2, ")");
  return lines;
}

/// Such as `a in 'wrap'; u, v in 'advance'`.
std::string namesByFunction(Copies copies) {
  std::map<std::string, std::vector<const TransferFigures *>> byFunction;
  for (const TransferFigures *copy : copies)
    byFunction[copy->place.function].push_back(copy);
  std::string text;
  for (const auto &[function, own] : byFunction) {
    const char *separator = text.empty() ? "" : "; ";
    for (const std::string &name : variablesOf(own))
      text += std::exchange(separator, ", ") + name;
    text += " in '" + function + "'";
  }
  return text;
}

std::string loopAround(const Place &place, const Setting &setting) {
  const Place &loop = setting.outermostLoop;
  if (!loop.line)
    return "the loop that calls '" + place.function + "'";
  const std::string line = loop.file == place.file ? lineText(loop.line) : placeText(loop);
  return "the loop at " + line +
         (loop.function == place.function ? "" : ", in '" + loop.function + "'");
}

std::string whyOrdered(const OrderedLoop &loop, const Setting &setting) {
  switch (loop.cause) {
  case Cause::Dependence: return " " + loop.reason + ".";
  case Cause::Seq:
    return setting.isOpenMp ? " Its directive does not share it out."
                            : " A 'seq' clause or a 'serial' construct asks for that.";
  case Cause::NotAsked: return " No directive says that it is parallel.";
  case Cause::Placement: return " Its iterations are independent.";
  }
  return "";
}

std::string howToShare(const OrderedLoop &loop, const Setting &setting) {
  const std::string which = "the loop at " + lineText(loop.line);
  if (loop.cause == Cause::Dependence)
    return loop.remedy + (loop.remedy.empty() ? "" : ". ") +
           "If each iteration needs the last, use a method that does not, such as a red-black "
           "sweep, or run many such loops at once.";
  std::string collapse = "or join it to the loop around it with 'collapse'.";
  if (setting.hasCudaData)
    collapse += " Under '!$cuf kernel do(n)', raise n.";
  else if (setting.hasManagedHeap)
    collapse += setting.isFortran ? " In a 'do concurrent', put both indices in one header."
                                  : " In a parallel algorithm, let one range cover both loops.";
  if (setting.isOpenMp || loop.cause == Cause::NotAsked)
    return "If its iterations are independent, give " + which + " a 'loop' directive, " + collapse;
  if (loop.cause == Cause::Seq)
    return "If the iterations of " + which +
           " are independent, take off 'seq', or use 'parallel loop' in place of 'serial'.";
  return "Give " + which +
         " a 'loop vector' directive, with no 'vector' clause on the loops around it, " + collapse;
}

std::string roomOf(const Figures &figures) {
  if (figures.target == GW_TARGET_MULTICORE)
    return "";
  if (figures.target == GW_TARGET_EMU)
    return ", where a GPU needs tens of thousands";
  return ", where the card holds " + grouped(figures.residentThreads);
}

} // namespace

Advice describeCopies(Copies copies) {
  const TransferFigures &worst = *copies[0];
  const Setting &setting = worst.setting;
  Advice advice{Kind::Copies, worst.place, 0, subjectOf(copies) + " copied on every pass"};
  const char *what = worst.by == By::Construct    ? "This construct "
                     : worst.by == By::DataRegion ? "This data region "
                                                  : "This directive ";
  advice.cause = what + extentOf(copies);
  const bool areNamesInScope = std::ranges::all_of(copies, [&](const TransferFigures *copy) {
    return setting.outermostLoop.line && copy->place.function == setting.outermostLoop.function;
  });
  const std::string around = " around " + loopAround(worst.place, setting);
  if (areNamesInScope && !variablesOf(copies).empty()) {
    advice.remedy = "put the directive below" + around;
    if (!setting.isFortran)
      advice.remedy += ". Each [...] is the first element and the count; a C++ vector takes none, "
                       "and needs -gpu=deepcopy";
    advice.directive = regionFor(copies);
  } else {
    advice.remedy = "put '" + openingOfRegion(setting) + "...)'" + around +
                    ", with the names that these arrays have there: " + namesByFunction(copies) +
                    ". A routine's own work arrays need " +
                    (setting.isOpenMp ? "'map(alloc:)'" : "'create'") + " in that routine";
  }
  advice.remedy += std::string(". Where the host uses that data inside the loop, add ") +
                   (setting.isOpenMp ? "a 'target update'" : "an 'update'") +
                   "; a build with -gpu=check finds those places.";
  if (setting.hasManagedHeap && worst.by == By::Construct)
    advice.remedy = std::string("only stack and static data is copied, so ") +
                    (setting.isFortran ? "make it allocatable" : "allocate it, as a vector does") +
                    "; or " + advice.remedy;
  advice.remedy = sentence(advice.remedy);
  return advice;
}

Advice describeUpdates(Copies copies) {
  const TransferFigures &worst = *copies[0];
  Advice advice{Kind::Updates, worst.place, 0, subjectOf(copies) + " copied on every pass"};
  const char *what = worst.setting.isOpenMp ? "This 'target update' " : "This 'update' ";
  advice.cause = (worst.by == By::Update ? what : "This copy ") + extentOf(copies);
  advice.remedy = "Move the host's work on that data to the device, copy it less often, or copy "
                  "only the section that is needed. A CUDA-aware MPI can take the device's data";
  if (worst.by == By::Update)
    advice.remedy += worst.setting.isOpenMp ? ", under 'use_device_addr'" : ", under 'host_data'";
  advice.remedy += ".";
  return advice;
}

Advice describeSerial(const Figures &figures, const KernelFigures &kernel, double threads) {
  const Work &work = kernel.work;
  Advice advice{Kind::Serial, kernel.place, 0, "the kernel is too serial"};
  advice.cause =
      "It keeps " + counted(threads, "thread", "threads") + " busy" + roomOf(figures) + ".";
  if (!work.isNoted) {
    advice.remedy = "Launch more blocks, and give each thread less of the work.";
  } else if (work.iterations.value_or(0) > 4 * kernel.threads) {
    advice.cause += " Its loops have " + grouped(*work.iterations) + " parallel iterations.";
    const char *clauses = kernel.setting.isOpenMp
                              ? "Take off 'num_teams', 'thread_limit' and 'num_threads'."
                              : "Take off 'num_gangs', 'num_workers' and 'vector_length'.";
    const char *levels =
        kernel.setting.isOpenMp
            ? "Use 'target teams loop' on the outer loop, and keep its private arrays small."
            : "Let the outer loop be a 'gang' loop, and keep its private arrays small.";
    advice.remedy = work.isSized ? clauses : levels;
    if (kernel.setting.hasCudaData)
      advice.remedy += " Under '!$cuf kernel', write '*' for the grid.";
  } else if (const std::optional<SerialPart> &serial = work.serial) {
    advice.cause += " The loop at " + lineText(serial->loop.line) + " runs in order." +
                    whyOrdered(serial->loop, kernel.setting);
    advice.remedy = howToShare(serial->loop, kernel.setting);
  } else {
    advice.remedy =
        "Give it a parallel loop with more iterations. One whose length is not known "
        "when it starts runs in order, and so does one in a routine that is not inlined.";
  }
  return advice;
}

Advice describeStrided(const KernelFigures &kernel) {
  const StridedAccess access = kernel.work.strided.value_or(StridedAccess());
  const std::string array = "'" + access.array + "'";
  const std::string lanes = "the loop at " + lineText(access.laneLine);
  Advice advice{Kind::Strided, kernel.place, 0, "accesses to " + array + " do not coalesce"};
  advice.cause = "Neighbouring threads take neighbouring iterations of " + lanes + ", which are " +
                 grouped(access.step) + " bytes apart in " + array + " at " +
                 lineText(access.line) + ".";
  advice.remedy = "order the dimensions of " + array + " so that the index of " + lanes +
                  " comes " + (kernel.setting.isFortran ? "first." : "last.");
  if (access.isRecord) {
    advice.remedy = "Give each field that the loop uses an array of its own, or " + advice.remedy;
  } else if (const std::optional<OrderedLoop> &walker = access.walker) {
    advice.cause += " The loop at " + lineText(walker->line) +
                    " goes along the array, but runs in order." +
                    whyOrdered(*walker, kernel.setting);
    if (walker->cause != Cause::Dependence)
      advice.remedy = howToShare(*walker, kernel.setting) + " Otherwise, " + advice.remedy;
  } else if (const std::int64_t outer = kernel.setting.innermostLoop) {
    advice.remedy += " If the host's loop at " + lineText(outer) +
                     " goes along the array, bring it into the construct.";
  }
  advice.remedy = sentence(advice.remedy);
  return advice;
}

Advice describeFallback(const KernelFigures &kernel) {
  const Work &work = kernel.work;
  Advice advice{Kind::Fallback, kernel.place, 0, "a slower fallback kernel ran"};
  advice.cause =
      "It ran " + counted(static_cast<double>(kernel.launches), "time", "times") + ", since ";
  const char *directive = kernel.setting.isOpenMp ? "a 'loop' directive" : "'loop independent'";
  if (work.overlapping.empty()) {
    advice.cause += "with this run's sizes the subscripts of two iterations may meet.";
    advice.remedy = "Check the strides and leading dimensions. If no iteration uses what another "
                    "writes, say so with " +
                    std::string(directive) + ".";
  } else {
    advice.cause += work.overlapping + " overlap, or may.";
    advice.remedy = "Pass separate arrays, or use one name for both. If no iteration uses what "
                    "another writes, say so with " +
                    std::string(directive) + ".";
  }
  if (work.serial && work.serial->loop.cause == Cause::Dependence)
    advice.cause += " The loop at " + lineText(work.serial->loop.line) + " then runs in order.";
  return advice;
}

Advice describeDivisions(const KernelFigures &kernel, int others) {
  const Work &work = kernel.work;
  Advice advice{Kind::Divisions, kernel.place, 0, "exact divisions or roots slow the kernel"};
  advice.cause = "Each launch makes about " + grouped(work.divisions) +
                 " of them, and each takes tens of instructions.";
  if (others > 0)
    advice.cause += " They slow " + counted(others, "other kernel", "other kernels") + " too.";
  advice.remedy = "Build with -gpu=fastmath, or multiply by reciprocals that are computed before "
                  "the loop. Either may change the last bits, so check the answer.";
  return advice;
}

Advice describeSmall(const Figures &figures, const KernelFigures &kernel, double launches,
                     bool isAlone) {
  const Work &work = kernel.work;
  const auto own = static_cast<double>(kernel.launches);
  Advice advice{Kind::Small, kernel.place, 0, "the kernel is too small"};
  advice.cause = "It ran " + counted(own, "time", "times") + " with " +
                 counted(work.iterations.value_or(kernel.threads), "thread", "threads") +
                 roomOf(figures) + ", so launching it costs about as much as its work.";
  if (launches > own)
    advice.cause += " Other small kernels ran " + counted(launches - own, "time.", "times.");
  if (work.hostLoop) {
    advice.cause += " The loop at " + lineText(work.hostLoop->line) +
                    " runs in order, and launches it in each pass." +
                    whyOrdered(*work.hostLoop, kernel.setting);
    advice.remedy = howToShare(*work.hostLoop, kernel.setting);
    return advice;
  }
  advice.remedy = "join small loops into one, or run a larger problem.";
  if (const std::int64_t outer = kernel.setting.innermostLoop; outer && isAlone)
    advice.remedy = "If the iterations of the loop at " + lineText(outer) +
                    " are independent, make that the parallel loop. Otherwise, " + advice.remedy;
  advice.remedy = sentence(advice.remedy);
  return advice;
}

Advice describeWaits(const Figures &figures, const KernelFigures &kernel, double waits) {
  const auto own = static_cast<double>(kernel.waits);
  Advice advice{Kind::Waits, kernel.place, 0, "the host waits after a short kernel"};
  advice.cause = "It waited " + counted(own, "time", "times") + " for this kernel";
  if (waits > own)
    advice.cause += ", and " + counted(waits - own, "time", "times") + " for others";
  advice.cause += ". Each wait leaves the card idle for about " + timeText(figures.roundTrip) + ".";
  if (kernel.isWaitAskedFor) {
    advice.remedy = "Take the wait" +
                    (kernel.waitPlace.line ? " at " + placeText(kernel.waitPlace) : "") +
                    " out of the loop: the kernels of one queue run in order without it.";
  } else if (kernel.setting.hasManagedHeap) {
    advice.remedy = "With managed memory, the host waits for every loop. Join small loops into "
                    "one, or run a larger problem.";
  } else {
    advice.remedy = "If the host needs a result such as a norm, compute it only every tenth step "
                    "or so. Move output, clocks and library calls out from between the kernels";
    advice.remedy += kernel.setting.isOpenMp ? ", or add 'nowait'." : ", or add 'async'.";
  }
  return advice;
}

Advice describeHost(const Figures &figures, const HostStretch &stretch, bool isRepeated) {
  const auto &[after, before, count, seconds] = stretch;
  Advice advice{isRepeated ? Kind::Host : Kind::SetUp, after.line ? after : before, 0};
  if (after.line && before.line) {
    advice.title = "the host works alone after this line";
    advice.cause = "It ran from here to " + placeText(before) + " " +
                   counted(static_cast<double>(count), "time", "times") + ", for " +
                   timeText(seconds) + " in all.";
  } else {
    advice.title = after.line ? "the host works alone from this line to the end"
                              : "the host works alone from the start to this line";
    advice.cause = "That took " + timeText(seconds) + ".";
  }
  advice.remedy = "If that is computing, give its loops directives too.";
  advice.remedy += isRepeated
                       ? " If it is output, do it less often."
                       : " If it is setting up or output, it counts for less in a longer run.";
  if (figures.rank)
    advice.remedy += " Time in MPI counts here, as when other ranks have more work.";
  return advice;
}

} // namespace gangway::runtime
