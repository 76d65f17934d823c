// The table of schedules, whose rows are in Table.def.
#pragma once

#include "plan/Plan.h"

namespace gangway {

namespace schedules {
#define SCHEDULE(name) extern const ScheduleKind name;
#include "schedules/Table.def"
#undef SCHEDULE
} // namespace schedules

inline constexpr std::array scheduleTable{
#define SCHEDULE(name) &schedules::name,
#include "schedules/Table.def"
#undef SCHEDULE
};

/// For a match that has found one schedule.
inline Schedules only(std::unique_ptr<Schedule> schedule) {
  Schedules found;
  found.push_back(std::move(schedule));
  return found;
}

} // namespace gangway
