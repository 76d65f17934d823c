// Explains the fault that the host gets when it touches the emulator's device memory.
#include "runtime/emulator/Machine.h"

#include <csignal>

namespace gangway::runtime::emulator {
namespace {

struct sigaction previous;

void onFault(int signal, siginfo_t *details, void * /*context*/) {
  const Arena &arena = machine().arena;
  if (details->si_code > 0 && arena.holds(details->si_addr)) {
    const char *name = arena.useAt(details->si_addr).name;
    // The fault is this thread's own access, so little is risked by ending the program from here.
    fatal(nullptr, format("host code touched '%s', which is in device memory; copy it to the host "
                          "first, and run the program in a debugger to find the line",
                          name ? name : "freed data"));
  }
  // Someone else's: it happens again under their handler.
  sigaction(signal, &previous, nullptr);
  if (details->si_code <= 0)
    raise(signal);
}

} // namespace

void explainHostFaults() {
  struct sigaction action{};
  action.sa_sigaction = onFault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaction(SIGSEGV, &action, &previous);
}

} // namespace gangway::runtime::emulator
