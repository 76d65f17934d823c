#include "lower/Pipeline.h"

#include "lower/Directives.h"
#include "target/Embed.h"

#include "lower/Atomics.h"
#include "lower/CudaLaunch.h"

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
};

// The whole middle end, in order.
constexpr std::array stages{
    Stage{"input", [](Module &, const LowerOptions &, Diagnostics &) {}},
    Stage{"cuda", lowerCudaLaunches},
    Stage{"atomics", lowerAtomics},
    Stage{"directives", lowerDirectives},
    Stage{"embed", [](Module &module, const LowerOptions &options,
                      Diagnostics &) { embedDeviceCode(module, options.targets, options.unitId); }},
};

} // namespace

bool lowerModule(Module &module, const LowerOptions &options, Diagnostics &diagnostics) {
  for (const Stage &stage : stages) {
    stage.run(module, options, diagnostics);
    if (diagnostics.errorCount())
      return false;
    if (options.printAfter == stage.name || options.printAfter == "all")
      errs() << "; after " << stage.name << '\n' << module;
    if (verifyModule(module, &errs()))
      internalError(Twine("the IR is not valid after the stage '") + stage.name + "'");
  }
  return true;
}

} // namespace gangway
