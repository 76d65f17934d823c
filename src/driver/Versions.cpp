#include "driver/Versions.h"

#include "target/DeviceSection.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Object/Archive.h>
#include <llvm/Object/ObjectFile.h>

using namespace llvm;

namespace gangway::driver {
namespace {

void checkObject(MemoryBufferRef bytes, const std::string &name, Diagnostics &diagnostics) {
  const auto object = expectedToOptional(object::ObjectFile::createObjectFile(bytes));
  if (!object)
    return;
  for (const object::SectionRef &section : (*object)->sections())
    if (expectedToOptional(section.getName()) == deviceSectionName)
      if (Error error =
              decodeUnits(expectedToOptional(section.getContents()).value_or("")).takeError())
        diagnostics.error({name}, toString(std::move(error)));
}

/// Checks the members that are among the files that the linker has `read`.
void checkArchive(const object::Archive &archive, const StringSet<> &read,
                  Diagnostics &diagnostics) {
  Error error = Error::success();
  for (const object::Archive::Child &child : archive.children(error))
    if (const auto member = expectedToOptional(child.getMemoryBufferRef()))
      if (const std::string name =
              (archive.getFileName() + "(" + member->getBufferIdentifier() + ")").str();
          read.contains(name))
        checkObject(*member, name, diagnostics);
  consumeError(std::move(error)); // The linker has reported a damaged archive.
}

} // namespace

bool checkVersions(StringRef trace, Diagnostics &diagnostics) {
  const unsigned before = diagnostics.errorCount();
  StringSet<> read;
  for (const StringRef line : split(trace, '\n'))
    read.insert(line);
  StringSet<> opened;
  for (const StringRef line : split(trace, '\n')) {
    const StringRef path = line.ends_with(")") ? line.rsplit('(').first : line;
    if (!opened.insert(path).second)
      continue;
    const auto file = MemoryBuffer::getFile(path, false, /*RequiresNullTerminator=*/false);
    if (!file)
      continue;
    if (const auto archive = expectedToOptional(object::Archive::create(**file)))
      checkArchive(**archive, read, diagnostics);
    else
      checkObject(**file, path.str(), diagnostics);
  }
  return diagnostics.errorCount() == before;
}

} // namespace gangway::driver
