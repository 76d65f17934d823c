#include "driver/HostRemarks.h"

#include "abi/gangway_abi.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Path.h>

using namespace llvm;

namespace gangway::driver {
namespace {

unsigned topicOf(StringRef pass) {
  return StringSwitch<unsigned>(pass)
      .Case("loop-vectorize", Topic::Vectors)
      .Case("loop-unroll", Topic::Loops)
      .Case("inline", Topic::Inlining)
      .Default(0);
}

const DiagnosticInfoOptimizationBase::Argument *
argumentOf(const DiagnosticInfoIROptimization &remark, StringRef key) {
  const auto *found = find_if(remark.getArgs(), [&](const auto &each) { return each.Key == key; });
  return found == remark.getArgs().end() ? nullptr : found;
}

/// Flang has a main program's name in capitals, and directives have it as written.
std::string nameOf(const DISubprogram &routine) {
  const auto language =
      static_cast<dwarf::SourceLanguage>(routine.getUnit()->getSourceLanguage().getName());
  return dwarf::isFortran(language) ? routine.getName().lower() : routine.getName().str();
}

class Handler : public DiagnosticHandler {
public:
  Handler(const Options &options, Listing &listing) : options(options), listing(listing) {}

  [[nodiscard]] bool isPassedOptRemarkEnabled(StringRef pass) const override {
    return topicOf(pass) & options.info;
  }
  /// Calls that were not inlined are too many to list unasked.
  [[nodiscard]] bool isMissedOptRemarkEnabled(StringRef pass) const override {
    return topicOf(pass) & (options.negativeInfo | (options.info & ~Topic::Inlining));
  }
  [[nodiscard]] bool isAnalysisRemarkEnabled(StringRef pass) const override {
    return topicOf(pass) == Topic::Vectors && isMissedOptRemarkEnabled(pass);
  }
  [[nodiscard]] bool isAnyRemarkEnabled() const override { return true; }

  bool handleDiagnostics(const DiagnosticInfo &info) override {
    const auto *remark = dyn_cast<DiagnosticInfoIROptimization>(&info);
    if (!remark || info.getSeverity() != DS_Remark)
      return DiagnosticHandler::handleDiagnostics(info);
    const DISubprogram *routine = remark->getFunction().getSubprogram();
    if (remark->isEnabled() && routine && !isInlinedLoop(*remark) &&
        isUsers(*routine, remark->getLocation()) &&
        (!routine->isArtificial() || (options.targets & (GW_TARGET_MULTICORE | GW_TARGET_HOST))))
      listing.addOnce(nameOf(*routine), remark->getLocation().getLine(), textOf(*remark, *routine));
    return true;
  }

private:
  /// Where a routine has been inlined, its loops would be listed again under each caller.
  static bool isInlinedLoop(const DiagnosticInfoIROptimization &remark) {
    const BasicBlock *block = remark.getCodeRegion();
    const DebugLoc place = block ? block->getTerminator()->getDebugLoc() : DebugLoc();
    return !remark.isPassed() && place && place.getInlinedAt();
  }

  static bool isUsers(const DISubprogram &routine, const DiagnosticLocation &place) {
    return place.isValid() && place.getLine() != 0 &&
           sys::path::filename(place.getRelativePath()) ==
               sys::path::filename(routine.getUnit()->getFilename());
  }

  static std::string textOf(const DiagnosticInfoIROptimization &remark,
                            const DISubprogram &routine) {
    const StringRef name = remark.getRemarkName();
    const auto value = [&](StringRef key) {
      const auto *argument = argumentOf(remark, key);
      return argument ? argument->Val : "";
    };
    if (const auto *callee = argumentOf(remark, "Callee")) {
      const Function *function = remark.getFunction().getParent()->getFunction(callee->Val);
      if (!function || !function->getSubprogram() || !isUsers(routine, callee->Loc))
        return "";
      const std::string called = function->getSubprogram()->getName().str();
      const std::string reason = value("Reason");
      return remark.isPassed()
                 ? called + " inlined"
                 : called + " not inlined: " + (reason.empty() ? "it is too large" : reason);
    }
    if (name == "Vectorized")
      return "Generated vector simd code for the loop, " + value("VectorizationFactor") + " wide";
    if (name == "FullyUnrolled")
      return "Loop unrolled " + value("UnrollCount") + " times (completely unrolled)";
    if (name == "PartialUnrolled")
      return "Loop unrolled " + value("UnrollCount") + " times";
    if (name == "VectorizationNotBeneficial")
      return "Loop not vectorized: it would be no faster";
    // A kernel's loop has a scalar version for arrays that are not contiguous.
    if (name == "AllDisabled" && routine.isArtificial())
      return "";
    const std::string message = remark.getMsg();
    StringRef reason = StringRef(message).split('\n').first.split(". ").first.split("; ").first;
    return reason.consume_front("loop not vectorized: ") ? ("Loop not vectorized: " + reason).str()
                                                         : "";
  }

  const Options &options;
  Listing &listing;
};

} // namespace

void listHostRemarks(LLVMContext &context, const Options &options, Listing &listing) {
  if ((options.info | options.negativeInfo) & ~Topic::Regions)
    context.setDiagnosticHandler(std::make_unique<Handler>(options, listing));
}

} // namespace gangway::driver
