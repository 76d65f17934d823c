// What the profile has recorded of a run. Its summary and its advice follow from these values
// alone.
//
// Times are in seconds, and are meant to be those of the run without the profile. Sizes are reals,
// since products of loop lengths may pass any integer.
#pragma once

#include "abi/gangway_abi.h"

#include <optional>
#include <string>
#include <vector>

namespace gangway::runtime {

struct Place {
  std::string file;
  std::int64_t line = 0; ///< 0 for no place.
  std::string function;

  auto operator<=>(const Place &) const = default;
};

/// How a directive is written, and where it stands.
struct Setting {
  bool isFortran = false;
  bool isOpenMp = false;
  bool hasManagedHeap = false;    ///< As under -stdpar, where the program may have no directives.
  Place outermostLoop{};          ///< Of the host, perhaps in a caller.
  std::int64_t innermostLoop = 0; ///< The line of one in the same function.
  bool hasCudaData = false;
};

/// A loop that threads do not share out.
struct OrderedLoop {
  enum class Cause : std::uint8_t {
    Dependence, ///< As `reason` says.
    Seq,
    NotAsked, ///< Nothing says that it is independent, and the compiler was not to find out.
    Placement ///< It is parallel, but other loops have taken the threads.
  };
  std::int64_t line = 0;
  Cause cause = Cause::Dependence;
  std::string reason, remedy;
};

/// The longest stretch of a kernel that runs in order.
struct SerialPart {
  OrderedLoop loop;
  std::optional<double> steps; ///< Its iterations, with those of the ordered loops around it.
  std::optional<double> width; ///< How many such stretches could run at once.
};

/// The worst of the accesses in which neighbouring threads are far apart.
struct StridedAccess {
  std::string array;
  std::int64_t line = 0;
  std::int64_t laneLine = 0;         ///< Of the loop along which those threads lie.
  double step = 0;                   ///< In bytes.
  std::optional<OrderedLoop> walker; ///< A loop that goes through the array in order.
  bool isRecord = false;             ///< The step is short, and most of what it passes is not used.
  double wastedBytes = 0; ///< What all such accesses of the launch fetch, in whole sectors.
};

/// Bounds on the distinct bytes that are read, plus those that are written.
struct Traffic {
  double least = 0;
  std::optional<double> most;

  void add(const Traffic &other, double times = 1) {
    least += other.least * times;
    most = most && other.most ? std::optional(*most + (*other.most * times)) : std::nullopt;
  }
};

/// What the compiler's note says of one launch. CUDA Fortran's own kernels have none.
struct Work {
  bool isNoted = false;
  Traffic traffic;
  double largestArray = 0;
  double accessedBytes = 0;         ///< Of every load and store, as far as their number is known.
  double operations = 0;            ///< Likewise, a rough measure of its arithmetic.
  double divisions = 0;             ///< Likewise, its exact divisions and roots.
  std::optional<double> iterations; ///< Those that could run at once.
  std::optional<SerialPart> serial;
  std::optional<OrderedLoop> hostLoop; ///< A loop of the construct that launches it in each pass.
  std::optional<StridedAccess> strided;
  bool isFallback = false;
  std::string overlapping; ///< The arrays that made it so. Empty if subscripts did.
  bool isSpecial = false, hasSpecial = false, isSized = false;
};

/// Launches of one kernel that are of about one size.
struct KernelFigures {
  Place place;
  Setting setting;
  gw_target target = GW_TARGET_GPU;
  std::int64_t launches = 0;
  double seconds = 0;
  double threads = 0;      ///< Of the last grid.
  Work work;               ///< Of the last launch.
  Traffic traffic{0, 0.0}; ///< Of them all.
  std::int64_t waits = 0;  ///< How often the host needed the kernel to end before it went on.
  Place waitPlace;
  bool isWaitAskedFor = false;
};

/// The copies of one variable in one direction, at one place.
struct TransferFigures {
  enum class By : std::uint8_t { Construct, DataRegion, EnterOrExit, Update, Call };
  Place place;
  Setting setting;
  std::string name;
  bool isUpload = false;
  By by = By::Call;
  std::int64_t passes = 0; ///< How often the directive ran, or for a call how many copies it made.
  std::int64_t count = 0;
  double seconds = 0, bytes = 0;
  double repeatedBytes = 0; ///< Those of data that the place had copied before.
};

/// The host's own work between two directives. No place is the start or the end of the run.
struct HostStretch {
  Place after, before;
  std::int64_t count = 0;
  double seconds = 0;
};

struct Figures {
  gw_target target =
      GW_TARGET_HOST; ///< The card if any was used, and else the emulator, and so on.
  std::string card;
  double bandwidth = 0; ///< In bytes a second; 0 if it is not known.
  double cacheBytes = 0;
  int multiprocessors = 0; ///< Or cores.
  double residentThreads = 0;
  double roundTrip = 0;  ///< Of an empty launch and a wait for it.
  double launchCost = 0; ///< Of one with no wait.

  /// The parts of the wall time.
  struct Parts {
    double kernels = 0, transfers = 0, gaps = 0;
    double otherWork = 0; ///< The card was busy with what a library or a fill had queued.
    double host = 0, startUp = 0;
    double profile = 0; ///< Its own waits and accounts.

    [[nodiscard]] double run() const {
      return kernels + transfers + gaps + otherWork + host + startUp;
    }
  } parts;
  bool usesQueues = false, usesThreads = false;
  std::optional<int> rank; ///< Under MPI.

  std::vector<KernelFigures> kernels;
  std::vector<TransferFigures> transfers;
  std::vector<HostStretch> stretches;
};

} // namespace gangway::runtime
