// Edits of the source's text, in memory. They keep its length, and so the places of messages.
#include "frontend/fortran/tree/Extensions.h"

#include <flang/Parser/provenance.h>
#include <flang/Parser/source.h>
#include <llvm/Support/Regex.h>

#include <algorithm>

namespace gangway::fortran {
namespace {

using namespace Fortran::parser;
using llvm::StringRef;

/// Flang owns the text in writable memory, and hands out only constant views.
char *writable(const char *text) { return const_cast<char *>(text); }

/// `!pgi$ ignore_tkr` means what `!dir$ ignore_tkr` does.
void renameSentinels(StringRef text) {
  while (!text.empty()) {
    StringRef line;
    std::tie(line, text) = text.split('\n');
    line = line.ltrim();
    if (line.starts_with_insensitive("!pgi$") &&
        line.drop_front(5).ltrim().starts_with_insensitive("ignore_tkr"))
      std::copy_n("!dir$", 5, writable(line.begin()));
  }
}

bool beginsProcedure(StringRef line, StringRef name) {
  return !line.ltrim().starts_with("end") &&
         llvm::Regex("^[^'\"!]*(subroutine|function) ?" + name.str() + " ?(\\(|bind|$)")
             .match(line);
}

} // namespace

void moveRoutineDirectives(CharBlock cookedSource) {
  const llvm::Regex directive("^ *!\\$acc ?routine ?\\( ?([a-z0-9_]+) ?\\)");
  for (StringRef text(cookedSource.begin(), cookedSource.size()); !text.empty();) {
    const auto [line, rest] = text.split('\n');
    const StringRef next = rest.take_front(rest.find('\n'));
    text = rest;
    llvm::SmallVector<StringRef> parts;
    if (!line.contains("routine") || next.size() == rest.size() || !directive.match(line, &parts) ||
        !beginsProcedure(next, parts[1]))
      continue;
    std::rotate(writable(line.begin()), writable(next.begin()), writable(next.end() + 1));
    text = rest.drop_front(next.size() + 1);
  }
}

// The linker sends Flang's calls of AllSources::Open here; see CMakeLists.txt.
const SourceFile *flangOpen(AllSources *, std::string, llvm::raw_ostream &,
                            std::optional<std::string> &&) asm("__real_" GANGWAY_OPEN_SOURCE);
const SourceFile *openSource(AllSources *, std::string, llvm::raw_ostream &,
                             std::optional<std::string> &&) asm("__wrap_" GANGWAY_OPEN_SOURCE);

const SourceFile *openSource(AllSources *sources, std::string path, llvm::raw_ostream &errors,
                             std::optional<std::string> &&firstFolder) {
  const SourceFile *file = flangOpen(sources, std::move(path), errors, std::move(firstFolder));
  if (file)
    renameSentinels({file->content().data(), file->content().size()});
  return file;
}

} // namespace gangway::fortran
