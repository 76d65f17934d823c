// The description of the host's processor, which is x86-64. No other file of the runtime names it.
#pragma once

#include <cstddef>
#include <fpu_control.h>
#include <xmmintrin.h>

namespace gangway::runtime::host {

inline constexpr std::size_t cacheLineBytes = 64;
inline constexpr std::size_t pageBytes = 4096;

/// Tells the core that this thread is in a loop that only waits.
inline void pause() { _mm_pause(); }

/// A thread's rounding, flushing and traps, and the exceptions that it has raised.
class FloatingEnvironment {
public:
  static FloatingEnvironment ofThisThread() {
    FloatingEnvironment environment;
    environment.vector = _mm_getcsr();
    _FPU_GETCW(environment.x87);
    return environment;
  }

  void giveToThisThread() const {
    _mm_setcsr(vector);
    _FPU_SETCW(x87);
  }

  /// The exceptions that the calling thread has raised and this has not, for `raiseQuietly`.
  [[nodiscard]] unsigned newExceptions() const { return _mm_getcsr() & ~vector & _MM_EXCEPT_MASK; }

  /// Sets the flags of those exceptions in the calling thread, with no trap.
  static void raiseQuietly(unsigned exceptions) { _mm_setcsr(_mm_getcsr() | exceptions); }

  /// The calling thread's floats and doubles then round to nearest, and neither flush nor trap.
  static void useIeeeDefaults() { _mm_setcsr(_MM_MASK_MASK); }

private:
  unsigned vector = 0;   ///< MXCSR.
  fpu_control_t x87 = 0; ///< The control word for long double.
};

} // namespace gangway::runtime::host
