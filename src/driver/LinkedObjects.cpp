#include "driver/LinkedObjects.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Object/Archive.h>

using namespace llvm;

namespace gangway::driver {
namespace {

void visitObject(MemoryBufferRef bytes, StringRef name, ObjectVisitor visit) {
  if (const auto object = expectedToOptional(object::ObjectFile::createObjectFile(bytes)))
    visit(**object, name);
}

/// Visits the members that are among the files that the linker has `read`.
void visitArchive(const object::Archive &archive, const StringSet<> &read, ObjectVisitor visit) {
  Error error = Error::success();
  for (const object::Archive::Child &child : archive.children(error))
    if (const auto member = expectedToOptional(child.getMemoryBufferRef()))
      if (const std::string name =
              (archive.getFileName() + "(" + member->getBufferIdentifier() + ")").str();
          read.contains(name))
        visitObject(*member, name, visit);
  consumeError(std::move(error)); // The linker has reported a damaged archive.
}

} // namespace

void forEachLinkedObject(StringRef trace, ObjectVisitor visit) {
  StringSet<> read;
  for (StringRef line : split(trace, '\n'))
    if (line.consume_front("(")) // GNU's linker writes `(archive)member`.
      read.insert((line.rsplit(')').first + "(" + line.rsplit(')').second + ")").str());
    else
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
      visitArchive(**archive, read, visit);
    else
      visitObject(**file, path, visit);
  }
}

} // namespace gangway::driver
