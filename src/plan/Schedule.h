// A schedule is one way to run a kernel. src/schedules holds them, and the table that lists them.
#pragma once

#include "plan/Layout.h"
#include "rewrite/Versions.h"

namespace gangway {

struct KernelJob;
struct KernelPlan;
struct LaunchShape;
class ShapeBuilder;
struct Variant;

class Schedule {
public:
  explicit Schedule(Layout layout) : layout(std::move(layout)) {}
  Schedule(const Schedule &) = delete;
  Schedule &operator=(const Schedule &) = delete;
  virtual ~Schedule() = default;

  /// As a printed plan gives it. That of a special schedule also ends its kernel's name.
  [[nodiscard]] virtual std::string name() const = 0;
  /// The lines that it adds to -Minfo, beyond those of its layout.
  [[nodiscard]] virtual std::vector<std::string> describe() const { return {}; }
  /// For a special schedule: emits the host's test of whether this run's trip counts suit it.
  virtual llvm::Value *suits(ShapeBuilder & /*host*/) const {
    internalError("the schedule '" + name() + "' has no test");
  }
  /// For a special schedule: whether every operation keeps the order that the general one gives it.
  [[nodiscard]] virtual bool keepsOrder() const { return false; }
  /// Emits the host's choice of blocks, threads and workspace.
  virtual LaunchShape shape(ShapeBuilder &host) const = 0;
  /// The most threads that `shape` can give a block.
  [[nodiscard]] virtual unsigned maxThreads(const Region & /*region*/) const {
    return layout.blockThreads ? layout.blockThreads : usualBlock;
  }
  /// Emits the kernel.
  virtual void emit(const KernelJob &job) const = 0;

  Layout layout;
  Tests tests; ///< What it rests on, beyond the verdicts of the loops that it shares out.
};

using Schedules = std::vector<std::unique_ptr<Schedule>>;

/// A row of the table of schedules.
struct ScheduleKind {
  enum class Target : std::uint8_t { Simt, Cpu };
  Target target = Target::Simt;
  /// A special schedule serves only where it suits, beside a general one. It is not tried
  /// for a fallback, under a debugger, or where the user has fixed the number of gangs.
  bool isSpecial = false;
  /// It is tried despite `num_gangs`, and suits only runs in which that holds nothing back.
  bool heedsNumGangs = false;
  /// The ways in which it can run `kernel`, the best first; or none.
  Schedules (*match)(const Variant &variant, const KernelPlan &kernel) = nullptr;
  /// If not null: whether gangs can share out `loop` although it is not parallel. Such a loop gets
  /// a kernel of its own, as KernelPlan::claimed. `variant` has only its verdicts so far.
  bool (*claims)(const Variant &variant, const CountedLoop &loop) = nullptr;
};
using ScheduleTable = llvm::ArrayRef<const ScheduleKind *>;

} // namespace gangway
