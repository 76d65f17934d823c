#include "driver/Versions.h"

#include "driver/LinkedObjects.h"
#include "target/DeviceSection.h"

using namespace llvm;

namespace gangway::driver {

bool checkVersions(StringRef trace, Diagnostics &diagnostics) {
  const unsigned before = diagnostics.errorCount();
  forEachLinkedObject(trace, [&](const object::ObjectFile &object, StringRef name) {
    for (const object::SectionRef &section : object.sections())
      if (expectedToOptional(section.getName()) == deviceSectionName)
        if (Error error =
                decodeUnits(expectedToOptional(section.getContents()).value_or("")).takeError())
          diagnostics.error({name.str()}, toString(std::move(error)));
  });
  return diagnostics.errorCount() == before;
}

} // namespace gangway::driver
