// The timers of old Fortran programs, for those that declare them EXTERNAL or that Flang lacks.
#include <ctime>
#include <sys/resource.h>

namespace {

float secondsOf(const timeval &time) {
  constexpr double microsecond = 1e-6;
  return static_cast<float>(static_cast<double>(time.tv_sec) +
                            (static_cast<double>(time.tv_usec) * microsecond));
}

/// The user's and the system's time since the program started, and their sum.
float elapsed(float *times) {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  times[0] = secondsOf(usage.ru_utime);
  times[1] = secondsOf(usage.ru_stime);
  return times[0] + times[1];
}

} // namespace

// Each is weak, since programs often bring their own.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

[[gnu::weak]] float etime_(float *times) { return elapsed(times); }

/// As etime, but since the last call.
[[gnu::weak]] float dtime_(float *times) {
  static float user = 0;
  static float system = 0;
  elapsed(times);
  times[0] -= user;
  times[1] -= system;
  user += times[0];
  system += times[1];
  return times[0] + times[1];
}

[[gnu::weak]] int time_() { return static_cast<int>(std::time(nullptr)); }

} // extern "C"
// NOLINTEND(readability-identifier-naming)
