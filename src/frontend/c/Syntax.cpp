#include "frontend/c/Syntax.h"

#include <llvm/ADT/StringSwitch.h>

using namespace clang;
using llvm::Twine;

namespace gangway::c {

std::optional<Directive::DeviceType> deviceTypeNamed(StringRef word) {
  using enum Directive::DeviceType;
  const std::string lower = word.lower();
  StringRef name = lower;
  name.consume_front("acc_device_");
  return llvm::StringSwitch<std::optional<Directive::DeviceType>>(name)
      .Cases({"*", "default"}, Current)
      .Cases({"nvidia", "tesla", "gpu", "not_host"}, Nvidia)
      .Case("multicore", Multicore)
      .Case("host", Host)
      .Default(std::nullopt);
}

void Reporter::report(DiagnosticsEngine::Level level, SourceLocation where,
                      const Twine &text) const {
  engine.Report(where, engine.getCustomDiagID(level, "%0")) << text.str();
}

bool Reporter::error(SourceLocation where, const Twine &text) const {
  report(DiagnosticsEngine::Error, where, text);
  return false;
}

bool Reporter::unsupported(SourceLocation where, const Twine &what) const {
  return error(where, what + " is not supported yet");
}

void Reporter::warning(SourceLocation where, const Twine &text) const {
  if (!engine.getIgnoreAllWarnings())
    report(engine.getWarningsAsErrors() ? DiagnosticsEngine::Error : DiagnosticsEngine::Warning,
           where, text);
}

void Reporter::note(SourceLocation where, const Twine &text) const {
  report(DiagnosticsEngine::Note, where, text);
}

} // namespace gangway::c
