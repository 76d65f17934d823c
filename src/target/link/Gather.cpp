#include "target/link/Steps.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/MemoryBuffer.h>

using namespace llvm;

namespace gangway {
namespace {

/// Links what `module` declares and `bitcode` defines, with what that needs in turn.
bool linkNeeded(Module &module, StringRef bitcode, StringRef name, Diagnostics &diagnostics) {
  Expected<std::unique_ptr<Module>> source =
      getLazyBitcodeModule(MemoryBufferRef(bitcode, name), module.getContext());
  if (!source) {
    diagnostics.error({name.str()}, "its device code cannot be read: " +
                                        toString(source.takeError()) + "; compile it again");
    return false;
  }
  (*source)->setTargetTriple(module.getTargetTriple());
  if (module.getDataLayoutStr().empty())
    module.setDataLayout((*source)->getDataLayout());
  (*source)->setDataLayout(module.getDataLayout());
  return !Linker::linkModules(module, std::move(*source), Linker::LinkOnlyNeeded);
}

void mergeVariable(IndexedVariable &known, const IndexedVariable &next) {
  if (known.symbol.empty() || known.residence < next.residence) {
    known.symbol = next.symbol;
    known.name = next.name;
    known.residence = next.residence;
  }
  // A common block may be longer in one file than in another.
  known.bytes = std::max(known.bytes, next.bytes);
  known.isPointer |= next.isPointer;
  known.hasMembers |= next.hasMembers;
}

/// Profilers show these names, and PTX allows only some characters in them.
std::string uniqueName(StringRef wanted, StringMap<unsigned> &uses) {
  std::string name = wanted.empty() || !isAlpha(wanted[0]) ? "k" + wanted.str() : wanted.str();
  for (char &letter : name)
    letter = isAlnum(letter) ? letter : '_';
  const unsigned count = ++uses[name];
  return count == 1 ? name : uniqueName(name + "_" + utostr(count), uses);
}

void listKernels(DeviceProgram &program) {
  StringMap<unsigned> uses;
  // A kernel must not take the name of a function that stays outside the module.
  for (const GlobalValue &global : program.module->global_values())
    if (global.isDeclaration())
      ++uses[global.getName()];
  for (Function &function : *program.module) {
    if (const std::optional<SimtKernel> source = kernelOf(function); source && !function.empty()) {
      DeviceKernel &kernel = program.kernels.emplace_back();
      kernel.function = &function;
      kernel.source = *source;
      kernel.blocks = blockNeedsOf(function);
      kernel.name = uniqueName(source->name, uses);
    }
  }
  sort(program.kernels, [](auto &a, auto &b) { return a.source.id < b.source.id; });
}

} // namespace

bool gather(DeviceProgram &program, ArrayRef<DeviceUnit> own, ArrayRef<DeviceUnit> libraries,
            StringRef deviceLibrary, Diagnostics &diagnostics) {
  Module &module = *program.module;
  StringMap<const DeviceUnit *> definers;
  for (const DeviceUnit &unit : concat<const DeviceUnit>(own, libraries)) {
    for (const std::string &symbol :
         concat<const std::string>(unit.index.kernels, unit.index.definitions))
      definers.try_emplace(symbol, &unit);
    for (const IndexedVariable &variable : unit.index.variables)
      mergeVariable(program.variables[variable.symbol], variable);
    program.hostOnly.insert_range(unit.index.hostOnly);
  }
  StringSet<> residents;
  for (const DeviceUnit &unit : own) {
    for (const std::string &symbol : unit.index.kernels)
      module.getOrInsertFunction(symbol, Type::getVoidTy(module.getContext()));
    for (const IndexedVariable &variable : unit.index.variables)
      if (variable.residence == Residence::Resident && residents.insert(variable.symbol).second)
        program.globals.push_back({program.variables[variable.symbol]});
  }
  if (module.empty())
    return true;

  while (true) {
    SetVector<const DeviceUnit *> needed;
    for (const GlobalValue &global : module.global_values())
      if (const auto found = definers.find(global.getName());
          global.isDeclaration() && found != definers.end()) {
        needed.insert(found->second);
        definers.erase(found);
      }
    if (needed.empty())
      break;
    for (const DeviceUnit *unit : needed) {
      if (!linkNeeded(module, unit->bitcode, unit->index.source, diagnostics))
        return false;
      program.callsAcrossFiles |= any_of(module, [&](const Function &each) {
        return each.isDeclaration() && definers.contains(each.getName());
      });
      if (unit >= libraries.begin() && unit < libraries.end())
        program.fingerprints.push_back(fingerprintSymbol(*unit));
    }
  }

  const auto library = MemoryBuffer::getFile(deviceLibrary);
  if (!library) {
    diagnostics.error({}, "cannot read '" + deviceLibrary + "': " + library.getError().message() +
                              "; install Gangway again");
    return false;
  }
  if (!linkNeeded(module, (*library)->getBuffer(), deviceLibrary, diagnostics))
    return false;
  listKernels(program);
  return true;
}

} // namespace gangway
