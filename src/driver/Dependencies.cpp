#include "driver/Dependencies.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

using namespace llvm;

namespace gangway::driver {
namespace {

std::string objectOf(const Input &input, const Options &options) {
  return options.output.empty() || options.listsDependencies
             ? (sys::path::stem(input.text) + ".o").str()
             : options.output;
}

} // namespace

std::string quotedForMake(StringRef path) {
  std::string quoted;
  for (const char letter : path) {
    // Backslashes quote each other only before a blank.
    if (letter == ' ' || letter == '\t')
      quoted.append(quoted.size() - StringRef(quoted).rtrim('\\').size(), '\\');
    if (StringRef(" \t#$").contains(letter))
      quoted += letter == '$' ? '$' : '\\';
    quoted += letter;
  }
  return quoted;
}

std::string dependencyTargets(const Input &input, const Options &options) {
  return options.dependencyTargets.empty() ? quotedForMake(objectOf(input, options))
                                           : options.dependencyTargets;
}

std::string dependencyFile(const Input &input, const Options &options) {
  if (!options.dependencyFile.empty())
    return options.dependencyFile;
  if (options.listsDependencies)
    return options.output.empty() ? "-" : options.output;
  SmallString<0> path(objectOf(input, options));
  sys::path::replace_extension(path, "d");
  return path.str().str();
}

bool writeFortranDependencies(const Input &input, StringRef listFile, Workspace &workspace) {
  const Options &options = workspace.options;
  const std::unique_ptr<MemoryBuffer> list = workspace.read(listFile);
  if (!list)
    return false;
  SetVector<StringRef> paths;
  for (const StringRef path : split(list->getBuffer(), '\0'))
    if (!path.empty() && !path.starts_with(installed("")))
      paths.insert(sys::path::remove_leading_dotslash(path));
  std::string rules = dependencyTargets(input, options) + ":";
  for (const StringRef path : paths)
    rules += " \\\n  " + quotedForMake(path);
  rules += '\n';
  if (options.phonyDependencies && !paths.empty())
    for (const StringRef path : drop_begin(paths))
      rules += quotedForMake(path) + ":\n";
  return workspace.write(dependencyFile(input, options), rules);
}

} // namespace gangway::driver
