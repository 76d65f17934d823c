#include "markers/Annotations.h"

#include "markers/Cuda.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/GlobalVariable.h>
#include <llvm/IR/InstrTypes.h>

using namespace llvm;

namespace gangway {
namespace {

std::uint64_t numberIn(Attribute attribute) {
  std::uint64_t number = 0;
  return attribute.getValueAsString().getAsInteger(10, number) ? 0 : number;
}

void setNumber(Function &function, StringRef key, std::uint64_t number) {
  function.addFnAttr(key, std::to_string(number));
}

std::uint64_t number(const Function &function, StringRef key) {
  return numberIn(function.getFnAttribute(key));
}

std::string text(const Function &function, StringRef key) {
  return function.getFnAttribute(key).getValueAsString().str();
}

} // namespace

void markRoutine(Function &function, const Routine &routine) {
  setNumber(function, "gangway-routine", static_cast<unsigned>(routine.level));
  setNumber(function, "gangway-gang-dimension", routine.gangDimension);
  setNumber(function, "gangway-nohost", routine.noHost);
  function.addFnAttr("gangway-bind", routine.bind);
}

std::optional<Routine> routineOf(const Function &function) {
  if (!function.hasFnAttribute("gangway-routine"))
    return std::nullopt;
  return Routine{static_cast<Level>(number(function, "gangway-routine")),
                 static_cast<unsigned>(number(function, "gangway-gang-dimension")),
                 text(function, "gangway-bind"), number(function, "gangway-nohost") != 0};
}

void markDeviceOnly(Function &function) { function.addFnAttr("gangway-device-only"); }

bool isDeviceOnly(const Function &function) {
  return function.hasFnAttribute("gangway-device-only");
}

void markKernel(Function &function, const SimtKernel &kernel) {
  markDeviceOnly(function);
  setNumber(function, "gangway-kernel", kernel.id);
  function.addFnAttr("gangway-name", kernel.name);
  function.addFnAttr("gangway-file", kernel.location.file);
  setNumber(function, "gangway-line", kernel.location.line);
  setNumber(function, "gangway-max-threads", kernel.maxThreads);
  setNumber(function, "gangway-has-header", kernel.hasHeader);
}

std::optional<SimtKernel> kernelOf(const Function &function) {
  if (!function.hasFnAttribute("gangway-kernel"))
    return std::nullopt;
  return SimtKernel{
      number(function, "gangway-kernel"),
      text(function, "gangway-name"),
      {text(function, "gangway-file"), static_cast<unsigned>(number(function, "gangway-line"))},
      static_cast<unsigned>(number(function, "gangway-max-threads")),
      number(function, "gangway-has-header") != 0};
}

void markBlockNeeds(Function &kernel, const BlockNeeds &needs) {
  setNumber(kernel, "gangway-least-blocks", needs.perMultiprocessor);
  setNumber(kernel, "gangway-whole-grid", needs.allAtOnce);
  setNumber(kernel, "gangway-cluster-x", needs.cluster[0]);
  setNumber(kernel, "gangway-cluster-y", needs.cluster[1]);
  setNumber(kernel, "gangway-cluster-z", needs.cluster[2]);
}

BlockNeeds blockNeedsOf(const Function &kernel) {
  const auto read = [&](StringRef key) { return static_cast<unsigned>(number(kernel, key)); };
  return {read("gangway-least-blocks"),
          read("gangway-whole-grid") != 0,
          {read("gangway-cluster-x"), read("gangway-cluster-y"), read("gangway-cluster-z")}};
}

void markGlobal(GlobalVariable &global, Residence residence, const std::string &name) {
  global.addAttribute("gangway-residence", std::to_string(static_cast<unsigned>(residence)));
  global.addAttribute("gangway-name", name);
}

Residence residenceOf(const GlobalVariable &global) {
  return static_cast<Residence>(numberIn(global.getAttribute("gangway-residence")));
}

std::string sourceNameOf(const GlobalVariable &global) {
  if (global.hasAttribute("gangway-name"))
    return global.getAttribute("gangway-name").getValueAsString().str();
  return sourceNameOfSymbol(global.getName());
}

std::string sourceNameOfSymbol(StringRef symbol) {
  // Flang spells scopes in capitals, names in lower case, and a variable's own name after an E.
  if (symbol.starts_with("_Q"))
    return symbol.substr(symbol.rfind('E') + 1).str();
  return demangle(symbol);
}

void markAllocation(CallBase &call, StringRef name) {
  call.addFnAttr(Attribute::get(call.getContext(), "gangway-name", name));
}

StringRef sourceNameOf(const CallBase &call) {
  return call.getFnAttr("gangway-name").getValueAsString();
}

} // namespace gangway
