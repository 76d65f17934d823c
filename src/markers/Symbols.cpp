#include "markers/Symbols.h"

#include <llvm/IR/Function.h>
#include <llvm/IR/GlobalVariable.h>

using namespace llvm;

namespace gangway {

void markStorage(GlobalVariable &global, Storage storage) {
  if (storage == Storage::Record)
    global.addAttribute("gangway-record");
  else if (storage != Storage::Plain)
    global.addAttribute(storage == Storage::Descriptor ? "gangway-descriptor" : "gangway-members");
}

Storage storageOf(const GlobalVariable &global) {
  if (global.hasAttribute("gangway-descriptor"))
    return Storage::Descriptor;
  if (global.hasAttribute("gangway-record"))
    return Storage::Record;
  return global.hasAttribute("gangway-members") ? Storage::Members : Storage::Plain;
}

void markSavedByFlag(GlobalVariable &global, StringRef owner) {
  global.addAttribute("gangway-saver", owner);
}

StringRef saverOf(const GlobalVariable &global) {
  return global.getAttribute("gangway-saver").getValueAsString();
}

void markInlined(Function &function) { function.addFnAttr("gangway-inlined"); }

bool wasInlined(const Function &function) { return function.hasFnAttribute("gangway-inlined"); }

} // namespace gangway
