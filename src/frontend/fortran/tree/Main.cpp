// gangway-fortran: takes the flags of `flang -fc1`. With -emit-llvm-bc or -emit-llvm it writes
// unoptimised IR in which directives are markers; any other action is Flang's own.
//
// Its own flags:
//     -fopenacc-legacy        only warn of levels of parallelism that the vendor takes
//     -fopenacc-sections      take `a(n)` in a data clause for `a(:n)`
//     -fopenacc-device=TYPE   apply the `device_type` clauses for TYPE; the default is nvidia
//     -fcheck-subscripts      check subscripts against their bounds
//     -fmanaged-heap          take whatever is allocated for managed data
//     -flist-inputs=FILE      write there the path of each file that is read, ended by a zero
//     -flarge-arrays          give the results of SIZE and its like 64 bits, where they fit in
//     -fno-automatic          save local variables, except those of device code
//     -funix-logical          take any integer but zero for true
//     -fstdpar                make each DO CONCURRENT a compute construct
//     -Wall                   give all the warnings that Flang gives by default
//     -fopenmp-offload        make markers of OpenMP's offload directives
//
// GANGWAY_DUMP_MLIR=1 prints the module before and after our steps.
// GANGWAY_TRACE_FLANG=1 prints the rows of flang/Ties.def that fire.
#include "frontend/fortran/flang/CookedText.h"
#include "frontend/fortran/flang/Lowering.h"
#include "frontend/fortran/flang/Messages.h"
#include "frontend/fortran/flang/SourceFiles.h"
#include "frontend/fortran/ir/ByteOrder.h"
#include "frontend/fortran/ir/Globals.h"
#include "frontend/fortran/ir/Steps.h"
#include "frontend/fortran/mistakes/Mistakes.h"
#include "frontend/fortran/tree/Addresses.h"
#include "frontend/fortran/tree/CudaForms.h"
#include "frontend/fortran/tree/Dialect.h"
#include "frontend/fortran/tree/DirectiveLines.h"
#include "frontend/fortran/tree/Extensions.h"
#include "frontend/fortran/tree/SavedLocals.h"

#include <flang/Frontend/CompilerInstance.h>
#include <flang/Frontend/FrontendActions.h>
#include <flang/FrontendTool/Utils.h>
#include <flang/Optimizer/Support/Utils.h>
#include <flang/Parser/parsing.h>
#include <flang/Tools/CrossToolHelpers.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/Support/InitLLVM.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/TargetSelect.h>

namespace gangway::fortran {
namespace {

using namespace Fortran::frontend;

class EmitMarkers : public CodeGenAction {
public:
  explicit EmitMarkers(const Options &options)
      : CodeGenAction(BackendActionTy::Backend_EmitBC), options(options) {}
  [[nodiscard]] bool succeeded() const { return written; }

private:
  /// Returns whether it found errors.
  bool checkLines() {
    if (const Fortran::parser::Options &language = getInstance().getInvocation().getFortranOpts();
        isCuda() || language.features.IsEnabled(Fortran::common::LanguageFeature::OpenACC))
      for (const Fortran::parser::SourceFile *file : openedFiles())
        checkDirectiveLines(file->path(), {file->content().data(), file->content().size()},
                            language.isFixedForm ? language.fixedFormColumns : 0, diagnostics);
    return diagnostics.errorCount() != 0;
  }

  bool beginSourceFileAction() override {
    if (getInstance().getInvocation().getDisableWarnings()) {
      diagnostics.hideWarnings();
      dropAllWarnings();
    }
    reportEachMistakeOnce(getInstance(), [this] { return checkLines(); });
    if (!runPrescan() || checkLines())
      return false;
    Fortran::parser::Parsing &parsing = getInstance().getParsing();
    currentSource = &source.emplace(Source{parsing, diagnostics});
    respellDirectives(parsing);
    if (isCuda())
      respellValueAttributes(parsing);
    if (diagnostics.errorCount() || !runParse(false))
      return false;
    acceptExtensions(parsing.parseTree().value(), isCuda());
    redirectDevicePointerNames(parsing.parseTree().value());
    if (CompilerInvocation &invocation = getInstance().getInvocation();
        invocation.getFrontendOpts().features.IsEnabled(
            Fortran::common::LanguageFeature::OpenACC) &&
        needsDeviceGenerics(parsing.parseTree().value())) {
      invocation.getFrontendOpts().features.Enable(Fortran::common::LanguageFeature::CUDA);
      invocation.getFortranOpts().features.Enable(Fortran::common::LanguageFeature::CUDA);
    }
    // Not before, or `!$acc` lines would be read without -fopenacc.
    if (CompilerInvocation &invocation = getInstance().getInvocation(); dialect.offloadsOpenMp) {
      invocation.getFrontendOpts().features.Enable(Fortran::common::LanguageFeature::OpenACC);
      invocation.getFortranOpts().features.Enable(Fortran::common::LanguageFeature::OpenACC);
    }
    if (isCuda())
      acceptCudaForms(parsing.parseTree().value());
    if (isCuda() && options.managedHeap)
      assumeManagedHeap();
    return runSemanticChecks() && generateRtTypeTables();
  }

  void executeAction() override {
    CompilerInstance &compiler = getInstance();
    CompilerInvocation &invocation = compiler.getInvocation();
    if (compiler.getFrontendOpts().programAction == ActionKind::ParseSyntaxOnly) {
      written = true;
      return;
    }
    Unit unit(getCurrentFile().str(), options, diagnostics);
    unit.underscoring = invocation.getCodeGenOpts().Underscoring;
    unit.cuda = isCuda();
    unit.openAcc =
        invocation.getFrontendOpts().features.IsEnabled(Fortran::common::LanguageFeature::OpenACC);
    unit.arraysOnStack = invocation.getCodeGenOpts().StackArrays;
    llvmCtx = std::make_unique<llvm::LLVMContext>();
    mlirCtx = createContext();

    std::map<std::string, std::string> savers;
    if (dialect.savesLocals)
      savers =
          saveLocals(compiler.getParsing().parseTree().value(), compiler.getSemanticsContext());
    if (unit.openAcc || unit.cuda)
      saveSharedWithTargets(compiler.getParsing().parseTree().value());
    lower(unit);
    if (diagnostics.errorCount() || compiler.getDiagnostics().hasErrorOccurred() ||
        !lowerToFir(unit, std::getenv("GANGWAY_DUMP_MLIR") != nullptr))
      return;
    // A second version of a loop would repeat its markers.
    if (!unit.findMarkers().empty())
      invocation.getCodeGenOpts().LoopVersioning = 0;
    const Globals globals(unit, savers);
    generateLLVMIR();
    if (!llvmModule || compiler.getDiagnostics().hasErrorOccurred())
      return;
    llvmModule->setTargetTriple(compiler.getTargetMachine().getTargetTriple());
    llvmModule->setDataLayout(compiler.getTargetMachine().createDataLayout());
    llvmModule->setSourceFileName(getCurrentFile());
    globals.annotate(*llvmModule);
    for (const auto &[variable, value] : invocation.getFrontendOpts().envDefaults)
      if (variable == "FORT_CONVERT")
        openWithByteOrder(*llvmModule, value);
    finishModule(unit, *llvmModule);
    if (diagnostics.errorCount() == 0)
      write();
  }

  void lower(Unit &unit) {
    CompilerInstance &compiler = getInstance();
    CompilerInvocation &invocation = compiler.getInvocation();
    Fortran::semantics::SemanticsContext &context = compiler.getSemanticsContext();
    fir::KindMapping kinds(
        mlirCtx.get(), llvm::ArrayRef<fir::KindTy>(fir::fromDefaultKinds(context.defaultKinds())));
    // See isDeviceContext in flang/Lowering.cpp.
    invocation.getFortranOpts().features.Enable(
        Fortran::common::LanguageFeature::DoConcurrentOffload);
    auto bridge = Fortran::lower::LoweringBridge::create(
        *mlirCtx, context, context.defaultKinds(), context.intrinsics(),
        context.targetCharacteristics(), compiler.getAllCookedSources(),
        invocation.getTargetOpts().triple, kinds, invocation.getLoweringOpts(),
        invocation.getFrontendOpts().envDefaults, invocation.getFrontendOpts().features,
        compiler.getTargetMachine(), invocation.getTargetOpts(), invocation.getCodeGenOpts());
    const bool openMp =
        invocation.getFrontendOpts().features.IsEnabled(Fortran::common::LanguageFeature::OpenMP);
    if (openMp) {
      setOffloadModuleInterfaceAttributes(bridge.getModule(), invocation.getLangOpts());
      setOpenMPVersionAttribute(bridge.getModule(), invocation.getLangOpts().OpenMPVersion);
    }
    // Flang's own handler prints an error and goes on to write wrong code.
    const mlir::ScopedDiagnosticHandler handler(mlirCtx.get(), [&](mlir::Diagnostic &message) {
      if (message.getSeverity() != mlir::DiagnosticSeverity::Error)
        return mlir::failure();
      const std::string text = message.str();
      if (const llvm::StringRef missing =
              llvm::StringRef(text).split("not yet implemented: ").second;
          !missing.empty()) {
        diagnostics.unsupported(unit.locate(message.getLocation()), "'" + missing + "'");
        llvm::sys::Process::Exit(1); // Flang would abort next.
      }
      diagnostics.error(unit.locate(message.getLocation()), text);
      return mlir::success();
    });
    lowerProgram(unit, bridge, compiler.getParsing().parseTree().value());
    mlirModule = bridge.getModuleAndRelease();
    if (openMp)
      prepareOpenMp(unit);
  }

  void write() {
    CompilerInstance &compiler = getInstance();
    const bool text = compiler.getFrontendOpts().programAction == ActionKind::EmitLLVM;
    const auto out = compiler.createDefaultOutputFile(!text, getCurrentFile(), text ? "ll" : "bc");
    if (!out)
      return;
    if (text)
      llvmModule->print(*out, nullptr);
    else
      llvm::WriteBitcodeToFile(*llvmModule, *out);
    written = true;
  }

  [[nodiscard]] bool isCuda() const {
    return getInstance().getInvocation().getFortranOpts().features.IsEnabled(
        Fortran::common::LanguageFeature::CUDA);
  }

  Options options;
  Diagnostics diagnostics{llvm::errs(), "gwfortran"};
  std::optional<Source> source;
  bool written = false;
};

void applyOurDefaults(CompilerInvocation &invocation) {
  // The flag for this would draw a warning that it is experimental.
  invocation.getLangOpts().OpenMPVersion = 52;
  CodeGenOptions &code = invocation.getCodeGenOpts();
  if (code.getDebugInfo() < llvm::codegenoptions::DebugLineTablesOnly)
    code.setDebugInfo(llvm::codegenoptions::DebugLineTablesOnly);
  if (invocation.getFrontendOpts().features.IsEnabled(Fortran::common::LanguageFeature::OpenACC)) {
    auto &macros = invocation.getPreprocessorOpts().macros;
    macros.insert(macros.begin(), {{"_OPENACC", true}, {"_OPENACC=202506", false}});
  }
}

/// Turns off the warnings about code that works as its author meant, which gfortran gives only when
/// asked.
void quietenWarnings(Fortran::common::LanguageFeatureControl &features) {
  using Feature = Fortran::common::LanguageFeature;
  using Usage = Fortran::common::UsageWarning;
  for (const Usage each :
       {Usage::RealConstantWidening, Usage::Portability, Usage::Interoperability,
        Usage::CharacterInteroperability, Usage::LogicalVsCBool, Usage::HomonymousSpecific,
        Usage::HomonymousResult, Usage::IgnoredIntrinsicFunctionType, Usage::IgnoredDirective,
        Usage::RedeclaredInaccessibleComponent, Usage::UselessIomsg, Usage::IgnoreTKRUsage,
        Usage::UseAssociationIntoSameNameSubprogram, Usage::UnusedVariable, Usage::EmptyCase,
        Usage::Final, Usage::BadValueInDeadCode})
    features.EnableWarning(each, false);
  for (const Feature each : {Feature::BenignNameClash, Feature::BenignRedundancy,
                             Feature::RedundantAttribute, Feature::SavedLocalInSpecExpr})
    features.EnableWarning(each, false);
}

/// Returns false if the flag is not one of ours.
bool takeFlag(llvm::StringRef flag, Options &options) {
  if (flag == "-fopenacc-legacy")
    options.legacy = true;
  else if (flag == "-fdeep-copy")
    options.copiesDeeply = true;
  else if (flag == "-fopenacc-sections")
    options.implicitSections = true;
  else if (flag == "-fopenacc-device=host")
    options.device = Directive::DeviceType::Host;
  else if (flag == "-fopenacc-device=multicore")
    options.device = Directive::DeviceType::Multicore;
  else if (flag == "-fcheck-subscripts")
    options.checksSubscripts = true;
  else if (flag == "-fmanaged-heap")
    options.managedHeap = true;
  else if (flag == "-fstdpar")
    options.offloadsConcurrent = true;
  else if (flag == "-fopenmp-offload")
    dialect.offloadsOpenMp = true;
  else if (flag == "-fno-automatic")
    dialect.savesLocals = true;
  else if (flag == "-funix-logical")
    dialect.unixLogical = true;
  else if (flag == "-flarge-arrays")
    dialect.largeArrays = true;
  else
    return flag == "-fopenacc-device=nvidia" || dialect.deviceLines.takeFlag(flag);
  return true;
}

/// Flang keeps its list of files private, but tells which one each character came from.
bool listInputs(const Fortran::parser::AllSources &sources, llvm::StringRef list) {
  std::error_code error;
  llvm::raw_fd_ostream out(list, error);
  const Fortran::parser::SourceFile *last = nullptr;
  for (std::size_t place = 1; place <= sources.size(); ++place)
    if (const auto *file = sources.GetSourceFile(Fortran::parser::Provenance(place));
        file && std::exchange(last, file) != file)
      out << file->path() << '\0';
  return !error;
}

bool run(llvm::ArrayRef<const char *> words) {
  const char *program = words.consume_front();
  Options options;
  std::vector<const char *> arguments;
  llvm::StringRef inputList;
  bool warnsOfAll = false;
  for (const char *word : words)
    if (llvm::StringRef flag = word; flag.consume_front("-flist-inputs="))
      inputList = flag;
    else if (flag == "-Wall")
      warnsOfAll = true;
    else if (!takeFlag(word, options))
      arguments.push_back(word);

  // Flang's tables are left for the system to free, which is much faster.
  static auto &compiler = *new CompilerInstance;
  compiler.createDiagnostics();
  if (!CompilerInvocation::createFromArgs(compiler.getInvocation(), arguments,
                                          compiler.getDiagnostics(), program))
    return false;
  applyOurDefaults(compiler.getInvocation());
  if (!warnsOfAll && !compiler.getInvocation().getEnableConformanceChecks())
    quietenWarnings(compiler.getInvocation().getFrontendOpts().features);

  const ActionKind action = compiler.getFrontendOpts().programAction;
  bool succeeded = false;
  if (action == ActionKind::EmitLLVM || action == ActionKind::EmitLLVMBitcode ||
      action == ActionKind::ParseSyntaxOnly) {
    EmitMarkers emit(options);
    succeeded = compiler.executeAction(emit) && emit.succeeded();
  } else {
    reportEachMistakeOnce(compiler, [] { return false; });
    succeeded = executeCompilerInvocation(&compiler);
  }
  compiler.clearOutputFiles(!succeeded);
  return succeeded &&
         (inputList.empty() || listInputs(compiler.getAllCookedSources().allSources(), inputList));
}

} // namespace
} // namespace gangway::fortran

int main(int argc, const char **argv) {
  const llvm::InitLLVM llvm(argc, argv);
  llvm::setBugReportMsg(""); // The driver says it, since it knows the user's command.
  llvm::InitializeNativeTarget();
  return gangway::fortran::run({argv, argv + argc}) ? 0 : 1;
}
