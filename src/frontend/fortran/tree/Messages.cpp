// Drops or softens the errors that Flang gives for code that Gangway compiles rightly.
#include "frontend/fortran/tree/CudaForms.h"
#include "frontend/fortran/tree/Extensions.h"

#include <flang/Parser/message.h>
#include <llvm/ADT/STLExtras.h>

#include <array>

namespace gangway::fortran {
namespace {

using namespace Fortran::parser;

// Each entry has a program under tests/programs that shows the code to work.
constexpr std::array dropped{
    // Host expressions may use any device data.
    "More than one reference to a CUDA object on the right hand side",
    "Unsupported CUDA data transfer",
    "associated with host intrinsic",
    "device data not allowed in I/O statements",
    "with CUDA data attributes should be passed via an explicit interface",
    // Kernels get whole descriptors, with their strides.
    "contiguous on its first dimension",
    // Clauses.cpp counts the loops itself.
    "must be followed by a DO construct with tightly nested outer levels",
    "PRIVATE clause is not allowed on the KERNELS directive",
    "REDUCTION clause is not allowed on the KERNELS directive",
    "The CACHE directive must be inside a loop", // It changes no code.
    // Flatten.cpp ends the region on the way.
    "RETURN statement is not allowed in a DATA construct",
    "outside of DATA construct is not allowed",
    "RETURN statement is not allowed in a HOST_DATA construct",
    "outside of HOST_DATA construct is not allowed",
    // The `mpi` module gives no interfaces, and a buffer may be of any type.
    "Reference to the procedure 'mpi_",
    // Only a variable in an asynchronous statement gets the attribute.
    "may not have both the ASYNCHRONOUS and PARAMETER attributes",
    "may not have the ASYNCHRONOUS attribute unless it is a variable",
    // The middle end applies this rule, to arrays only.
    "The DEFAULT(NONE) clause requires that",
};

/// A message with no text stands for each place.
std::vector<std::pair<Message, const char *>> &droppedAtPlaces() {
  static std::vector<std::pair<Message, const char *>> places;
  return places;
}

bool says(const Message &message, llvm::StringRef part) {
  return llvm::StringRef(message.ToString()).contains(part);
}

bool isDropped(const Message &message) {
  for (const auto &[place, part] : droppedAtPlaces())
    if (!message.SortBefore(place) && !place.SortBefore(message) && says(message, part))
      return true;
  return isNeedlessForCuda(message) ||
         llvm::any_of(dropped, [&](const char *part) { return says(message, part); });
}

bool deservesOnlyWarning(const Message &message) {
  if (says(message, "Name in DEALLOCATE statement is not definable"))
    return message.attachment() && says(*message.attachment(), "is an INTENT(IN) dummy argument");
  return says(message, " format expression"); // The statement fails if it is ever run.
}

Location locate(const Source &source, CharBlock place) {
  const AllCookedSources &cooked = source.parsing.allCooked();
  const auto range = cooked.GetProvenanceRange(place);
  const auto position =
      range ? cooked.allSources().GetSourcePosition(range->start()) : std::nullopt;
  if (!position)
    return {};
  llvm::StringRef path = *position->path;
  path.consume_front("./");
  return {path.str(), static_cast<unsigned>(position->line)};
}

} // namespace

void Source::warning(CharBlock place, const llvm::Twine &text) const {
  diagnostics.warning(locate(*this, place), text);
}

void Source::error(CharBlock place, const llvm::Twine &text) const {
  diagnostics.error(locate(*this, place), text);
}

void dropMessagesAt(CharBlock place, const char *part) {
  droppedAtPlaces().emplace_back(Message(place, MessageFixedText("", 0)), part);
}

} // namespace gangway::fortran

/// Replaces the function in Flang's library, which is asked after each stage of analysis.
bool Fortran::parser::Messages::AnyFatalError(bool warningsAreErrors) const {
  auto &messages = const_cast<std::list<Message> &>(messages_);
  messages.remove_if(gangway::fortran::isDropped);
  for (Message &message : messages)
    if (gangway::fortran::deservesOnlyWarning(message))
      message.set_severity(Severity::Warning);
  return llvm::any_of(
      messages, [&](const Message &message) { return warningsAreErrors || message.IsFatal(); });
}
