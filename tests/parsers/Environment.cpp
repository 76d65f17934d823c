// Each line of the input is NAME=VALUE. The variables must be refused, or give usable settings.
#include "Fuzzer.h"

#include "runtime/base/Settings.h"
#include "runtime/base/Text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

#include <unistd.h>

using namespace llvm;

namespace gangway {

void fuzz(StringRef input) {
  std::vector<std::string> lines;
  for (const StringRef line : split(input, '\n'))
    lines.push_back(line.str());
  auto variables = to_vector(map_range(lines, [](std::string &line) { return line.data(); }));
  variables.push_back(nullptr);

  char **own = std::exchange(environ, variables.data());
  runtime::Settings settings;
  runtime::Tolerances tolerances;
  const bool isAccepted = runtime::readEnvironment(settings).empty();
  const bool areAccepted = runtime::readEnvironment(tolerances).empty();
  environ = own;

  require(!isAccepted || (settings.cores > 0 && settings.emulatedDevices > 0 &&
                          settings.emulatedDevices <= 64 && settings.deviceNumber.value_or(0) >= 0),
          "counts are in range");
  require(!areAccepted || (tolerances.reported >= 0 && tolerances.ulps.value_or(0) >= 0),
          "tolerances are in range");
  const std::optional<json::Value> name =
      expectedToOptional(json::parse(runtime::jsonString(settings.traceFile.c_str())));
  require(name.has_value(), "any name makes valid JSON");
  require(!json::isUTF8(settings.traceFile) || name->getAsString() == settings.traceFile,
          "a name in UTF-8 stays as it is");
}

} // namespace gangway
