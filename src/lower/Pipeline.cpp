#include "lower/Pipeline.h"

#include "lower/Directives.h"
#include "target/Embed.h"

#include "lower/Atomics.h"
#include "lower/Bounds.h"
#include "lower/CudaLaunch.h"
#include "lower/DebugVariables.h"
#include "lower/HostAccesses.h"
#include "lower/LateWaits.h"
#include "lower/Locals.h"

#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/raw_ostream.h>

#include <array>

using namespace llvm;

namespace gangway {
namespace {

struct Stage {
  const char *name;
  void (*run)(Module &, const LowerOptions &, Diagnostics &);
  /// Code is verified where it enters or leaves the middle end, and with --print-after everywhere.
  bool isVerified = false;
};

// The whole middle end, in order.
constexpr std::array stages{
    Stage{"input", [](Module &, const LowerOptions &, Diagnostics &) {}, true},
    Stage{"mark",
          [](Module &module, const LowerOptions &options, Diagnostics &) {
            if (options.checksCopies)
              markHostAccesses(module);
          }},
    Stage{"cuda", lowerCudaLaunches},
    Stage{"atomics", lowerAtomics},
    Stage{"directives", lowerDirectives},
    Stage{"checks",
          [](Module &module, const LowerOptions &, Diagnostics &) { expandChecks(module); }},
    Stage{"waits", moveWaits, true},
    Stage{"embed", [](Module &module, const LowerOptions &options,
                      Diagnostics &) { embedDeviceCode(module, options.targets, options.unitId); }},
    Stage{"locals",
          [](Module &module, const LowerOptions &, Diagnostics &) { forgetLocals(module); }},
    Stage{"watch",
          [](Module &module, const LowerOptions &, Diagnostics &) { watchHostAccesses(module); },
          true},
};

} // namespace

bool lowerModule(Module &module, const LowerOptions &options, Diagnostics &diagnostics) {
  for (const Stage &stage : stages) {
    stage.run(module, options, diagnostics);
    if (diagnostics.errorCount())
      return false;
    if (options.printAfter == stage.name || options.printAfter == "all")
      errs() << "; after " << stage.name << '\n' << module;
    if ((stage.isVerified || !options.printAfter.empty()) && verifyModule(module, &errs()))
      internalError(Twine("the IR is not valid after the stage '") + stage.name + "'");
  }
  keepPlacedVariables(module);
  return true;
}

} // namespace gangway
