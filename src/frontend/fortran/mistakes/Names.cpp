// Modules that cannot be read, and names that nothing declares.
#include "frontend/fortran/mistakes/Errors.h"
#include "support/Spelling.h"

#include <flang/Semantics/semantics.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

#include <map>

namespace gangway::fortran {
namespace {

using llvm::StringRef;
namespace semantics = Fortran::semantics;

/// Errors that one line of the source would mend.
struct Group {
  Error *first = nullptr;
  std::vector<std::string> names;

  void add(Error &error, const std::string &name) {
    error.isDropped = first != nullptr;
    first = first ? first : &error;
    if (!llvm::is_contained(names, name))
      names.push_back(name);
  }
};

/// Notes the public names of a module file, whose lines are declarations in one fixed style.
void readPublicNames(StringRef text, StringRef module, llvm::StringMap<std::string> &homes) {
  int depth = 0;
  for (StringRef line : llvm::split(text, '\n')) {
    const std::vector<StringRef> words = namesIn(line);
    const std::vector<StringRef> declared = namesIn(line.split("::").second);
    if (line == "contains" && depth == 0)
      break;
    if (line.starts_with("end type") || line.starts_with("end interface"))
      --depth;
    else if (depth == 0 && !declared.empty() && !llvm::is_contained(words, "private"))
      homes.try_emplace(declared.front(), module.str());
    depth += line.starts_with("interface") || line.starts_with("abstract interface") ||
             line.starts_with("type::") || line.starts_with("type,");
  }
}

/// The module that has each name, among those of this file and those that a USE would find.
llvm::StringMap<std::string> homesOfNames(semantics::SemanticsContext &context) {
  llvm::StringMap<std::string> homes;
  for (const semantics::Scope &scope : context.globalScope().children())
    if (scope.IsModule() && !scope.IsModuleFile())
      for (const auto &[name, symbol] : scope)
        if (!symbol->attrs().test(semantics::Attr::PRIVATE) && !context.HasError(*symbol) &&
            !symbol->test(semantics::Symbol::Flag::Implicit) && symbol->GetType())
          homes.try_emplace(name.ToString(), scope.GetName().value().ToString());
  std::vector<std::string> folders = context.searchDirectories();
  llvm::append_range(folders, context.intrinsicModuleDirectories());
  for (const std::string &folder : folders) {
    std::error_code failure;
    std::map<std::string, std::string> paths;
    for (llvm::sys::fs::directory_iterator file(folder, failure), end; !failure && file != end;
         file.increment(failure))
      if (const StringRef stem = llvm::sys::path::stem(file->path());
          StringRef(file->path()).ends_with(".mod") && !stem.starts_with("_") &&
          !stem.starts_with("gangway_") && !stem.contains('-'))
        paths.emplace(stem, file->path());
    for (const auto &[module, path] : paths)
      if (const auto text = llvm::MemoryBuffer::getFile(path))
        readPublicNames((*text)->getBuffer(), module, homes);
  }
  return homes;
}

/// These libraries' modules take their names from other files.
std::string libraryOf(StringRef name) {
  for (const auto &[prefix, module] : {std::pair("mpi_", "mpi"), std::pair("acc_", "openacc"),
                                       std::pair("omp_", "omp_lib"), std::pair("cuda", "cudafor")})
    if (name.starts_with(prefix))
      return module;
  return llvm::is_contained({"c_int", "c_long", "c_size_t", "c_float", "c_double", "c_char",
                             "c_bool", "c_ptr", "c_null_ptr", "c_null_char"},
                            name)
             ? "iso_c_binding"
             : "";
}

bool isUnknownName(const Error &error) {
  return error.is("No explicit type declared for '*'") || error.is("Derived type '*' not found") ||
         error.is("Parameter '*' not found");
}

/// Whether it may come of a kind or a bound that Flang had to guess.
bool isAboutKindOrBound(const Error &error) {
  return error.is("subscript * bound *") || error.is("Must be a constant value") ||
         error.is("Actual argument type * is not compatible *") ||
         error.is("No specific * matches the actual arguments") || error.is("*Dimension * extent*");
}

/// What the declarations of the file say about an unknown name.
struct Clues {
  bool isDeclaredLater = false;
  std::string guess; ///< A suggestion of one that is spelt much like it.
};

Clues cluesTo(const Errors &errors, const Error &error, const std::string &name) {
  std::vector<StringRef> declared;
  bool isDeclaredLater = false;
  bool isInUnit = true;
  for (const auto &[index, each] : llvm::enumerate(errors.statements)) {
    isInUnit &=
        index <= error.statement || !(each.text.starts_with("end") || each.text == "contains");
    for (const StringRef word : namesIn(each.text.split("::").second.split('(').first))
      if (word != name)
        declared.push_back(word);
      else
        isDeclaredLater |= index > error.statement && isInUnit;
  }
  // A short name is near too many others.
  constexpr std::size_t shortestToGuess = 5;
  return {isDeclaredLater, name.size() < shortestToGuess ? "" : suggestion(name, declared)};
}

} // namespace

bool blameModules(Errors &errors) {
  Group missing;
  Group foreign;
  llvm::StringSet<> said;
  const auto isModule = [](const Error &error) { return error.is("Cannot * module file for *"); };
  const auto first = llvm::find_if(errors.all, isModule);
  if (first == errors.all.end())
    return false;
  // One that another module uses is reported in that module's file, which says nothing of order.
  const std::size_t firstUse = first->statement < errors.statements.size() ? first->statement : 0;
  for (Error &error : errors.all) {
    if (!isModule(error))
      error.isDropped = error.statement >= firstUse;
    else if (error.is("*was not found") &&
             llvm::is_contained({"cutensor", "cutensorex", "wmma", "cublasxt"}, error.quoted()))
      error.reword("Gangway lacks the vendor's module '" + error.quoted() +
                   "'; write bind(c) interfaces for what you use of it");
    else if (error.is("*Source file '*.mod' was not found"))
      missing.add(error, error.quoted());
    else if (error.is("*' was written by *"))
      foreign.add(error, error.quoted());
    else
      error.isDropped = !said.insert(error.text).second;
  }
  if (missing.names.size() == 1)
    missing.first->reword(
        "the module " + listed(missing.names) + " was not found, as '" + missing.names[0] +
        ".mod'; check its name, compile its source first, or give its folder with -I");
  else if (missing.first)
    missing.first->reword("the modules " + listed(missing.names) +
                          " were not found; compile their sources first, or give the folder of "
                          "their .mod files with -I");
  if (foreign.names.size() > 1)
    foreign.first->reword(foreign.first->text + ". Rebuild " +
                          listed(llvm::ArrayRef(foreign.names).drop_front()) + " too");
  errors.dropsWarnings = true;
  return true;
}

void reduceUnknownNames(Errors &errors) {
  llvm::StringSet<> unknown;
  for (const Error &error : errors.all) {
    if (!error.is("'*' not found in module '*'"))
      continue;
    const std::vector<StringRef> words = namesIn(errors.statementOf(error));
    const auto name = llvm::find(words, error.quoted());
    unknown.insert(error.quoted());
    if (name != words.end() && name != words.begin() &&
        StringRef(name[-1].end(), name->begin() - name[-1].end()).contains("=>"))
      unknown.insert(name[-1]);
  }
  if (unknown.empty() && llvm::none_of(errors.all, isUnknownName))
    return;

  const llvm::StringMap<std::string> homes = homesOfNames(errors.compiler.getSemanticsContext());
  std::map<std::string, Group> unused;
  Group macros;
  for (Error &error : llvm::make_filter_range(errors.all, isUnknownName)) {
    const std::string name = error.quoted();
    error.isDropped = !unknown.insert(name).second;
    if (error.isDropped)
      continue;
    const std::string library = libraryOf(name);
    // Many modules have a variable such as `i`.
    const std::string module = library.empty() && name.size() > 1 ? homes.lookup(name) : library;
    const Clues clues = cluesTo(errors, error, name);
    if (name.front() == '_')
      macros.add(error, name);
    else if (clues.isDeclaredLater)
      error.reword(error.text + " yet; declare it before this line. A size that only a later "
                                "statement sets needs an allocatable array");
    else if (!library.empty() && !clues.guess.empty())
      error.reword(error.text + clues.guess + " If it is the library's, add 'use " + library + "'");
    else if (!module.empty())
      unused[module].add(error, name);
    else
      error.reword(error.text + (clues.guess.empty() ? "; declare it, or use the module that has it"
                                                     : clues.guess));
  }
  if (macros.first)
    macros.first->reword(macros.first->text + "; if the preprocessor is to replace " +
                         listed(macros.names) + ", give -Mpreprocess and -D");
  for (const auto &[module, group] : unused)
    group.first->reword(group.first->text + "; add 'use " + module + "', which has " +
                        (group.names.size() == 1 ? "it, or else declare it" : listed(group.names)));

  const auto mentions = [](StringRef statement, const llvm::StringSet<> &names) {
    return llvm::any_of(namesIn(statement), [&](StringRef name) { return names.contains(name); });
  };
  llvm::StringSet<> guessed;
  for (const CookedLine &each : errors.statements)
    if (each.text.contains("::") && mentions(each.text, unknown))
      guessed.insert_range(namesIn(each.text.split("::").second));
  llvm::StringSet<> locals;
  for (Error &error : errors.all)
    // A dummy argument that is misspelt in its list leaves a local variable of the right name.
    if (error.is("Invalid specification expression: reference to local entity *"))
      error.isDropped = !locals.insert(error.quoted()).second;
    else if (const StringRef statement = errors.statementOf(error);
             !isUnknownName(error) && !error.is("'*' not found in module '*'"))
      error.isDropped = mentions(statement, unknown) ||
                        (isAboutKindOrBound(error) && mentions(statement, guessed));
  errors.dropsWarnings = true;
}

} // namespace gangway::fortran
