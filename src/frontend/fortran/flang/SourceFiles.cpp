#include "frontend/fortran/flang/SourceFiles.h"

#include "frontend/fortran/flang/Hooks.h"
#include "frontend/fortran/flang/ModuleFiles.h"

#include <flang/Parser/provenance.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>

#include <algorithm>

namespace gangway::fortran {
namespace {

using namespace Fortran::parser;
using llvm::StringRef;

/// Flang owns the text of a source in writable memory, and hands out only constant views.
llvm::MutableArrayRef<char> writable(StringRef text) {
  return {const_cast<char *>(text.data()), text.size()};
}

void blankOut(StringRef text) {
  for (char &each : writable(text))
    each = each == '\n' ? each : ' ';
}

/// Mends in place the lines that other compilers take, and Flang does not.
void respellLines(StringRef text) {
  constexpr std::size_t labelColumns = 5;
  const char *commentEnd = text.begin();
  bool isContinued = false;
  for (const StringRef line : llvm::split(text, '\n')) {
    const StringRef code = line.trim();
    if (code.starts_with_insensitive("!pgi$") &&
        code.drop_front(5).ltrim().starts_with_insensitive("ignore_tkr"))
      llvm::copy(StringRef("!dir$"), writable(code).begin());
    const bool continues = std::exchange(isContinued, code.ends_with("&") || code.ends_with("\\"));
    if (continues || line.begin() < commentEnd)
      continue;
    if (code.equals_insensitive("!$omp")) {
      blankOut(code); // Flang would crash while it complains.
    } else if (code.starts_with("/*") || (code.starts_with("#") && code.contains("/*"))) {
      // In fixed form, Flang takes a C comment in the first columns for a label.
      const std::size_t column = line.find("/*");
      const std::size_t start = line.begin() - text.begin() + column;
      const std::size_t end = text.find("*/", start + 2);
      if (end == StringRef::npos)
        continue;
      commentEnd = text.begin() + end + 2;
      if (column < labelColumns && code.starts_with("/*"))
        blankOut(text.slice(start, end + 2));
    }
  }
}

bool isForeignModule(const std::string &path) {
  constexpr size_t headerBytes = 16;
  if (!StringRef(path).ends_with(".mod"))
    return false;
  const auto file = llvm::MemoryBuffer::getFile(path);
  // A file of text may be meant for INCLUDE.
  return file && !(*file)->getBuffer().take_front(headerBytes).contains("!mod$") &&
         ((*file)->getBuffer().contains('\0') || (*file)->getBuffer().starts_with("V3"));
}

/// The first file that the latest search passed over, as another compiler's.
std::string foreignModule;

} // namespace

std::vector<const SourceFile *> &openedFiles() {
  static std::vector<const SourceFile *> files;
  return files;
}

/// A system's wrappers, such as `mpif90`, put gfortran's modules on the path before ours.
// NOLINTNEXTLINE(performance-unnecessary-value-param): Flang's signature.
std::optional<std::string> hooks::locateSource(std::string name,
                                               const std::list<std::string> &folders) {
  noteFired(Tie::locateSource);
  foreignModule.clear();
  for (const std::string &folder : folders) {
    std::optional<std::string> path = original::locateSource(name, {folder});
    if (path && !isForeignModule(*path))
      return path;
    if (path && foreignModule.empty())
      foreignModule = *path;
  }
  return original::locateSource(name, {});
}

const SourceFile *hooks::openSource(AllSources *sources, std::string path,
                                    llvm::raw_ostream &errors,
                                    std::optional<std::string> &&firstFolder) {
  noteFired(Tie::openSource);
  std::string problem;
  llvm::raw_string_ostream problems(problem);
  const bool isMpiHeader = path == "mpif.h";
  const SourceFile *file =
      original::openSource(sources, std::move(path), problems, std::move(firstFolder));
  if (const std::string refusal =
          file ? acceptModuleFile({file->content().data(), file->content().size()}) : "";
      !refusal.empty()) {
    errors << "'" << file->path() << "' " << refusal;
    return nullptr;
  }
  if (file) {
    openedFiles().push_back(file);
    respellLines({file->content().data(), file->content().size()});
    return file;
  }
  if (!foreignModule.empty())
    errors << "'" << foreignModule
           << "' was written by another compiler; rebuild that module from its source with "
              "gwfortran";
  else
    errors << problem << (isMpiHeader ? "; compile through mpif90, with OMPI_FC=gwfortran" : "");
  return nullptr;
}

} // namespace gangway::fortran
