#include "pipeline/Print.h"

#include "analysis/Print.h"
#include "plan/Print.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/AssemblyAnnotationWriter.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/FormattedStream.h>

using namespace llvm;

namespace gangway::print {
namespace {

class MarkerComments : public AssemblyAnnotationWriter {
public:
  void emitInstructionAnnot(const Instruction *instruction, formatted_raw_ostream &out) override {
    if (!isMarker(*instruction))
      return;
    const std::string text = describe(directiveOf(*cast<CallBase>(instruction)));
    for (const StringRef line : split(StringRef(text).rtrim(), '\n'))
      out << "  ; " << line << '\n';
  }
};

void title(raw_ostream &out, const RegionJob &job) {
  out << "region at line " << job.region().construct.location.line << '\n';
}

} // namespace

void module(raw_ostream &out, const ModuleJob &job) {
  MarkerComments comments;
  job.module.print(out, &comments);
}

void function(raw_ostream &out, const FunctionJob &job) {
  MarkerComments comments;
  job.function.print(out, &comments);
}

void body(raw_ostream &out, const RegionJob &job) { out << *job.region().function; }

void analysis(raw_ostream &out, const RegionJob &job) {
  const Version &version = job.plan.versions->best();
  printAnalysis(out, version.facts, version.verdicts);
}

void rewritten(raw_ostream &out, const RegionJob &job) {
  out << job.plan.versions->best().facts.nest.function;
  analysis(out, job);
}

void data(raw_ostream &out, const RegionJob &job) {
  title(out, job);
  printData(out, job.plan, 2);
}

void kernels(raw_ostream &out, const RegionJob &job) {
  title(out, job);
  printKernels(out, job.plan, 2);
}

void aliases(raw_ostream &out, const RegionJob &job) {
  title(out, job);
  for (const Capture *scalar : job.plan.aliasedScalars)
    out << "  " << scalar->variable.name << " may have a second name\n";
}

void regions(raw_ostream &out, const FunctionJob &job) {
  for (const RegionPlan &plan : job.plan.regions) {
    out << "region at line " << plan.region->construct.location.line << '\n';
    printKernels(out, plan, 2);
  }
}

void steps(raw_ostream &out, const FunctionJob &job) { printSteps(out, job.plan); }

void allSteps(raw_ostream &out, const ModuleJob &job) {
  for (const FunctionJob &function : job.functions)
    steps(out, function);
}

} // namespace gangway::print
