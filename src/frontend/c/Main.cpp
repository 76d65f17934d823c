// gangway-c: Clang, with OpenACC directives turned into markers.
//
// It takes the flags of Clang's driver for one source, and with `-c -emit-llvm` writes bitcode on
// which no pass has run, or with `-S` its text. These flags are its own:
//
//     -fopenacc               read the directives
//     -fopenmp-offload        make markers of OpenMP's offload directives too
//     -fopenmp-device-lines=  see frontend/openmp/DeviceLines.h
//     -fopenacc-legacy        pass over a name in a data clause that is not declared
//     -fopenacc-sections      take `a[n]` in a data clause for the first n elements
//     -fdeep-copy             let a clause for an object move what its members own
//     -fopenacc-device=TYPE   apply the `device_type` clauses for TYPE; the default is nvidia
#include "frontend/c/Algorithms.h"
#include "frontend/c/Classes.h"
#include "frontend/c/Dialect.h"
#include "frontend/c/Layouts.h"
#include "frontend/c/LocalNames.h"
#include "frontend/c/Mistakes.h"
#include "frontend/c/OpenMp.h"
#include "frontend/c/Rewriter.h"
#include "frontend/c/SharedPointers.h"
#include "markers/GlobalLayouts.h"
#include "markers/Requirements.h"
#include "markers/Symbols.h"

#include <clang/AST/DeclOpenMP.h>
#include <clang/Driver/Compilation.h>
#include <clang/Driver/Driver.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Sema/Sema.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/BuryPointer.h>
#include <llvm/Support/InitLLVM.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/PrettyStackTrace.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/TargetParser/Host.h>

using namespace clang;

namespace gangway::c {
namespace {

/// What code that sees the vendor's macros calls with no declaration. 3 is acc_device_not_host.
constexpr const char *vendorBuiltins = R"(
#if defined __NVCOMPILER && (defined _OPENACC || defined _OPENMP)
__attribute__((__nothrow__)) int __gangway_on_device(int) __asm__("acc_on_device");
#define __builtin_is_device_code() (__gangway_on_device(3) != 0)
#elif defined __NVCOMPILER
#define __builtin_is_device_code() (0 != 0)
#endif
)";

bool asksForUnifiedMemory(const DeclContext &scope) {
  return llvm::any_of(scope.decls(), [](const Decl *declaration) {
    if (isa<NamespaceDecl, LinkageSpecDecl>(declaration))
      return asksForUnifiedMemory(*cast<DeclContext>(declaration));
    const auto *directive = dyn_cast<OMPRequiresDecl>(declaration);
    return directive && llvm::any_of(directive->clauselists(), [](const OMPClause *clause) {
             return clause->getClauseKind() == llvm::omp::OMPC_unified_shared_memory ||
                    clause->getClauseKind() == llvm::omp::OMPC_self_maps;
           });
  });
}

/// Sees each declaration before the code generator does.
class DirectiveConsumer : public SemaConsumer {
public:
  DirectiveConsumer(CompilerInstance &compiler, const Settings &settings, CodeGenerator &generator)
      : compiler(compiler), generator(generator), writer(pragmas, settings),
        offload(writer, settings), translation{pragmas, settings, Builder(compiler.getASTContext()),
                                               Reporter(compiler.getDiagnostics())},
        declarations(translation), rewriter(translation, declarations) {}

  void InitializeSema(Sema &sema) override {
    translation.sema = &sema;
    if (translation.settings.readsOpenAcc)
      writer.install(compiler.getPreprocessor());
    if (translation.settings.offloadsOpenMp)
      offload.install(compiler.getPreprocessor());
    if (translation.settings.legacy)
      sema.addExternalSource(llvm::makeIntrusiveRefCnt<UndeclaredItems>(pragmas));
  }

  void watch(const Token &token) {
    writer.watch(token);
    offload.watch(token);
  }

  bool HandleTopLevelDecl(DeclGroupRef group) override {
    for (Decl *declaration : group)
      rewriter.rewrite(declaration);
    return true;
  }

  void HandleInlineFunctionDefinition(FunctionDecl *function) override {
    rewriter.rewrite(function);
  }

  /// It is also called for each instantiation of a class.
  void HandleTagDeclDefinition(TagDecl *tag) override {
    if (isa<ClassTemplateSpecializationDecl>(tag))
      rewriter.rewrite(tag);
  }

  void HandleTranslationUnit(ASTContext &context) override {
    rewriter.rewrite(context.getTranslationUnitDecl()); // For lambdas outside functions.
    if (!compiler.getDiagnostics().hasErrorOccurred())
      declarations.resolve(generator);
  }

  void finish() const {
    rewriter.finish(*generator.GetModule());
    declarations.annotate(generator);
    if (translation.settings.offloadsOpenMp &&
        asksForUnifiedMemory(*compiler.getASTContext().getTranslationUnitDecl()))
      requireUnifiedMemory(*generator.GetModule());
    if (!pragmas.empty())
      nameLocals(generator);
  }

private:
  CompilerInstance &compiler;
  CodeGenerator &generator;
  Pragmas pragmas;
  PlaceholderWriter writer;
  OffloadHandler offload;
  Translation translation;
  Declarations declarations;
  Rewriter rewriter;
};

/// Any file's routines may be called by a kernel, so this is done with or without directives.
void markRecords(CodeGenerator &generator) {
  for (llvm::GlobalVariable &global : generator.GetModule()->globals()) {
    const auto *variable =
        dyn_cast_or_null<VarDecl>(generator.GetDeclForMangledName(global.getName()));
    if (variable && variable->getType()->isRecordType())
      markStorage(global, Storage::Record);
    if (variable && !global.isConstant())
      markLayout(global, describeGlobal(*variable));
  }
}

/// Clang makes the host's version of a `target` construct a function, whose parameters keep their
/// `restrict`. Yet one of them may have been derived from another.
void dropRestrictOfTargets(llvm::Module &module) {
  for (llvm::Function &function : module)
    if (function.getName().starts_with("__omp_offloading_"))
      for (llvm::Argument &argument : function.args())
        argument.removeAttr(llvm::Attribute::NoAlias);
}

class TranslateAction : public ASTFrontendAction {
public:
  explicit TranslateAction(const std::optional<Settings> &settings) : settings(settings) {}

private:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler,
                                                 StringRef file) override {
    std::unique_ptr<CodeGenerator> owned = CreateLLVMCodeGen(compiler, file, context);
    generator = owned.get();
    std::vector<std::unique_ptr<ASTConsumer>> consumers;
    Preprocessor &preprocessor = compiler.getPreprocessor();
    preprocessor.setTokenWatcher(
        [this, restricts = RestrictMender(preprocessor),
         targets = DeclareTargetMender(preprocessor),
         releases = ReleaseMender(compiler.getLangOpts())](const Token &token) mutable {
          // It is the very one that the parser gets.
          restricts.mend(const_cast<Token &>(token));
          targets.mend(const_cast<Token &>(token));
          releases.watch(token);
          if (directives)
            directives->watch(token);
        });
    preprocessor.setPredefines(preprocessor.getPredefines() + vendorBuiltins);
    if (settings) {
      preprocessor.setPredefines(PlaceholderWriter::prologue(compiler.getLangOpts().CPlusPlus) +
                                 preprocessor.getPredefines());
      auto consumer = std::make_unique<DirectiveConsumer>(compiler, *settings, *generator);
      directives = consumer.get();
      consumers.push_back(std::move(consumer));
    }
    consumers.push_back(std::move(owned));
    return std::make_unique<MultiplexConsumer>(std::move(consumers));
  }

  void ExecuteAction() override {
    ASTFrontendAction::ExecuteAction();
    CompilerInstance &compiler = getCompilerInstance();
    if (directives && !compiler.getDiagnostics().hasErrorOccurred())
      directives->finish();
    const frontend::ActionKind goal = compiler.getFrontendOpts().ProgramAction;
    if (compiler.getDiagnostics().hasErrorOccurred() || goal == frontend::ParseSyntaxOnly)
      return;
    markRecords(*generator);
    dropRestrictOfTargets(*generator->GetModule());
    if (settings) {
      markDispatch(*generator, compiler.getASTContext());
      bindSharedCounts(*generator->GetModule());
      placeAlgorithms(*generator);
    }
    const auto out = compiler.createDefaultOutputFile(true, getCurrentFile(), "bc");
    if (out && goal == frontend::EmitLLVM)
      *out << *generator->GetModule();
    else if (out)
      WriteBitcodeToFile(*generator->GetModule(), *out);
  }

  const std::optional<Settings> &settings;
  llvm::LLVMContext context;
  CodeGenerator *generator = nullptr;
  DirectiveConsumer *directives = nullptr;
};

class PreprocessAction : public PrintPreprocessedAction {
public:
  explicit PreprocessAction(bool openAcc) : openAcc(openAcc) {}

private:
  bool BeginSourceFileAction(CompilerInstance &compiler) override {
    if (openAcc)
      compiler.getPreprocessor().AddPragmaHandler(new DirectiveExpander); // It takes ownership.
    return PrintPreprocessedAction::BeginSourceFileAction(compiler);
  }

  bool openAcc;
};

/// Takes our own flags out of `words`.
std::optional<Settings> takeSettings(std::vector<const char *> &words) {
  Settings settings;
  llvm::erase_if(words, [&](StringRef word) {
    if (word == "-fopenacc")
      settings.readsOpenAcc = true;
    else if (word == "-fopenmp-offload")
      settings.offloadsOpenMp = true;
    else if (word == "-fopenacc-legacy")
      settings.legacy = true;
    else if (word == "-fdeep-copy")
      settings.copiesDeeply = true;
    else if (word == "-fopenacc-sections")
      settings.implicitSections = true;
    else if (word.consume_front("-fopenacc-device="))
      settings.device = deviceTypeNamed(word).value_or(settings.device);
    else
      return settings.deviceLines.takeFlag(word);
    return true;
  });
  return settings.readsOpenAcc || settings.offloadsOpenMp ? std::optional(settings) : std::nullopt;
}

/// The middle end optimises device code at every level, and speaks of variables by name and line.
void askForOptimisableCode(CodeGenOptions &options) {
  if (options.OptimizationLevel == 0) {
    options.OptimizationLevel = 1;
    options.setInlining(CodeGenOptions::NormalInlining);
  }
  options.DiscardValueNames = false;
  if (options.getDebugInfo() < llvm::codegenoptions::DebugLineTablesOnly)
    options.setDebugInfo(llvm::codegenoptions::DebugLineTablesOnly);
}

/// Null after an error.
std::shared_ptr<CompilerInvocation> invocationFor(std::vector<const char *> words) {
  const std::string clang =
      (llvm::sys::path::parent_path(llvm::sys::path::parent_path(words.front())) +
       "/lib/gangway/llvm/bin/clang")
          .str();
  words.front() = clang.c_str();
  DiagnosticOptions style;
  const auto engine = CompilerInstance::createDiagnostics(*llvm::vfs::getRealFileSystem(), style);
  clang::driver::Driver planner(clang, llvm::sys::getDefaultTargetTriple(), *engine);
  const std::unique_ptr<clang::driver::Compilation> plan(planner.BuildCompilation(words));
  auto invocation = std::make_shared<CompilerInvocation>();
  if (!plan || engine->hasErrorOccurred() || plan->getJobs().empty() ||
      !CompilerInvocation::CreateFromArgs(*invocation, plan->getJobs().begin()->getArguments(),
                                          *engine, clang.c_str()))
    return nullptr;
  return invocation;
}

bool run(std::vector<const char *> words) {
  const std::optional<Settings> settings = takeSettings(words);
  const bool openAcc = settings && settings->readsOpenAcc;
  std::shared_ptr<CompilerInvocation> invocation = invocationFor(words);
  if (!invocation)
    return false;
  askForOptimisableCode(invocation->getCodeGenOpts());
  if (settings)
    askForClassNames(invocation->getCodeGenOpts());
  if (openAcc)
    for (const char *macro : {"_OPENACC=202506", "_ACCEL=201003"})
      invocation->getPreprocessorOpts().addMacroDef(macro);

  CompilerInstance compiler(std::move(invocation));
  compiler.createVirtualFileSystem();
  compiler.createDiagnostics();
  reportEachMistakeOnce(compiler.getDiagnostics());
  acceptOlderOpenMp(compiler.getDiagnostics());
  std::unique_ptr<FrontendAction> action;
  if (compiler.getFrontendOpts().ProgramAction == frontend::PrintPreprocessedInput)
    action = std::make_unique<PreprocessAction>(openAcc);
  else
    action = std::make_unique<TranslateAction>(settings);
  const bool succeeded = compiler.ExecuteAction(*action);
  llvm::BuryPointer(std::move(action)); // Clang keeps its consumer, and so the IR, to the end.
  return succeeded;
}

} // namespace
} // namespace gangway::c

int main(int argc, const char **argv) {
  const llvm::InitLLVM crashReports(argc, argv);
  llvm::setBugReportMsg(""); // The driver says it, since it knows the user's command.
  llvm::InitializeNativeTarget();
  return gangway::c::run({argv, argv + argc}) ? 0 : 1;
}
