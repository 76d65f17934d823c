// Turns a run's timed activities into its figures. It reads no clock and asks no device.
//
// The profile waits for each launch, which a plain run does not. So the round trip is taken off
// each kernel's time. The gaps get back the cost of a launch with no wait, and a round trip
// wherever the program itself would wait. What is left over is the profile's own cost.
#pragma once

#include "runtime/base/Activity.h"
#include "runtime/base/ProfileFigures.h"

#include <map>

namespace gangway::runtime {

/// In seconds from the start of the run.
struct Timing {
  double start; ///< The device had ended its earlier work.
  double end;
};

class Ledger {
public:
  /// The caller fills in what describes the device. Its parts and lists are those of `finish`.
  Figures facts;

  /// Each `enter` is followed by a `leave`. Until then the host is not doing its own work.
  void enter(const gw_site *site, double now);
  /// `part` gets the time since then.
  void leave(double Figures::Parts::*part, double now);
  /// The same for an activity. `work` is that of a launch.
  void leave(const Activity &activity, const Timing &timing, const Work &work);
  /// Adds to the profile's own cost the time since the last of those calls, from an `enter`
  /// if `isInside`.
  void chargeProfile(bool isInside, double now);

  void noteDirective(const gw_site &site, gw_directive kind, const Setting &setting);
  /// A plain run would wait here for the latest kernel.
  void noteWait(const gw_site *site, bool isAskedFor);

  Figures finish(double now);

private:
  struct Directive {
    Setting setting;
    TransferFigures::By by = TransferFigures::By::Call;
    std::int64_t passes = 0;
  };
  struct Copies {
    TransferFigures figures;
    const char *lowest = nullptr, *highest = nullptr; ///< The ends of what it has copied.
  };
  /// A place, a target, a kernel's name, and the classes of its work and of its grid.
  using KernelKey = std::tuple<Place, gw_target, std::string, int, int>;

  void advance(double Figures::Parts::*part, double now);
  void endStretch(Place place);
  void correctRoundTrip();
  void addLaunch(const Activity &activity, double seconds, const Work &work);
  void addTransfer(const Activity &activity, double seconds);

  Figures::Parts parts; ///< Until the end, `gaps` holds all the time of launching and waiting.
  double cursor = 0;    ///< The time before this has been given to some part.
  int entered = 0;
  Place lastPlace;
  double unplaced = 0;              ///< The host's own time since that.
  double idle = 0;                  ///< The estimate of the gaps.
  KernelFigures *running = nullptr; ///< The latest kernel, unless the host has waited for it.
  std::map<Place, Directive> directives;
  std::map<int, Setting> settings; ///< For each thread, that of its latest directive.
  std::map<KernelKey, KernelFigures> kernels;
  std::map<std::tuple<Place, std::string, bool>, Copies> transfers;
  std::map<std::pair<Place, Place>, HostStretch> stretches;
};

} // namespace gangway::runtime
