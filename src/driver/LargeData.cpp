#include "driver/LargeData.h"

#include "driver/Backend.h"
#include "driver/LinkedObjects.h"
#include "machine/Architecture.h"
#include "markers/Annotations.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Support/FormatVariadic.h>

#include <map>
#include <set>

using namespace llvm;

namespace gangway::driver {
namespace {

/// Under -mcmodel=medium, code takes any larger variable to be far away.
constexpr std::uint64_t mostNearBytes = 65536;
/// Code and small variables take some of the 2 GB too.
constexpr std::uint64_t fewestBytesToBlame = 1'500'000'000;
constexpr size_t mostNames = 3;

bool isFarCommon(const object::ELFSymbolRef &symbol) {
  const auto *file = dyn_cast<object::ELF64LEObjectFile>(symbol.getObject());
  const auto entry =
      file ? expectedToOptional(file->getSymbol(symbol.getRawDataRefImpl())) : std::nullopt;
  return entry && (*entry)->st_shndx == hostArchitecture().farCommonSection;
}

struct Storage {
  std::uint64_t bytes = 0;
  std::uint64_t alignment = 1;
  bool isCommon = false;
  bool isDefined = false; ///< By an object, as with `block data`.
  bool isHidden = false;
};

struct StaticData {
  std::map<std::string, Storage> globals;
  /// The variables that are defined among the small data, the largest first.
  std::set<std::pair<std::uint64_t, std::string>, std::greater<>> near;
  std::uint64_t nearBytes = 0, farBytes = 0;

  void add(const object::ELFObjectFileBase &file) {
    if (!file.isRelocatableObject()) { // A library may declare a longer common block.
      for (const object::ELFSymbolRef &symbol : file.getDynamicSymbolIterators())
        if (symbol.getSize() > mostNearBytes)
          widen(symbol);
      return;
    }
    for (const object::ELFSectionRef section : file.sections())
      if (section.getFlags() & ELF::SHF_ALLOC)
        (isFar(section) ? farBytes : nearBytes) += section.getSize();
    for (const object::ELFSymbolRef &symbol : file.symbols())
      add(symbol);
  }

private:
  static bool isFar(const object::ELFSectionRef &section) {
    return section.getFlags() & hostArchitecture().farSectionFlag;
  }

  static std::string nameOf(const object::ELFSymbolRef &symbol) {
    return expectedToOptional(symbol.getName()).value_or("").str();
  }

  Storage &widen(const object::ELFSymbolRef &symbol) {
    Storage &storage = globals[nameOf(symbol)];
    storage.bytes = std::max(storage.bytes, symbol.getSize());
    return storage;
  }

  void add(const object::ELFSymbolRef &symbol) {
    const std::uint32_t flags = expectedToOptional(symbol.getFlags()).value_or(0);
    if (const bool isNear = flags & object::SymbolRef::SF_Common; isNear || isFarCommon(symbol)) {
      Storage &storage = widen(symbol);
      storage.isCommon = true;
      const std::uint64_t alignment =
          isNear ? symbol.getAlignment() : expectedToOptional(symbol.getValue()).value_or(1);
      storage.alignment = std::max(storage.alignment, alignment);
      storage.isHidden |= (flags & object::SymbolRef::SF_Hidden) != 0;
      return;
    }
    const auto section = expectedToOptional(symbol.getSection());
    if (!section || *section == symbol.getObject()->section_end())
      return;
    if (symbol.getBinding() == ELF::STB_GLOBAL)
      globals[nameOf(symbol)].isDefined = true;
    if (symbol.getSize() > mostNearBytes && !isFar(**section))
      near.emplace(symbol.getSize(), nameOf(symbol));
  }
};

std::string gigabytes(std::uint64_t bytes) {
  return formatv("{0:f1} GB", static_cast<double>(bytes) / 1e9);
}

void report(const StaticData &data, Diagnostics &diagnostics) {
  std::vector<std::string> largest;
  for (const auto &[bytes, symbol] : data.near)
    if (largest.size() < mostNames && bytes >= fewestBytesToBlame / 10)
      largest.push_back("'" + sourceNameOfSymbol(symbol) + "' (" + gigabytes(bytes) + ")");
  diagnostics.error({},
                    "static data takes " + gigabytes(data.nearBytes + data.farBytes) +
                        ", and code without -mcmodel=medium reaches only 2 GB; compile every "
                        "file with -mcmodel=medium, or allocate the largest arrays at run time");
  if (!largest.empty())
    diagnostics.note({}, "compiled without it: " + join(largest, ", "));
}

void defineFarAway(Module &module, const std::string &name, const Storage &storage) {
  Type *type = ArrayType::get(Type::getInt8Ty(module.getContext()), storage.bytes);
  auto *global = cast<GlobalVariable>(module.getOrInsertGlobal(name, type));
  global->setInitializer(Constant::getNullValue(type));
  global->setAlignment(Align(PowerOf2Ceil(storage.alignment)));
  global->setCodeModel(CodeModel::Large);
  if (storage.isHidden)
    global->setVisibility(GlobalValue::HiddenVisibility);
}

} // namespace

bool hasFarCommonBlock(StringRef trace) {
  bool found = false;
  forEachLinkedObject(trace, [&](const object::ObjectFile &object, StringRef) {
    if (const auto *file = dyn_cast<object::ELFObjectFileBase>(&object))
      found |= file->isRelocatableObject() && any_of(file->symbols(), isFarCommon);
  });
  return found;
}

LargeData handleLargeData(StringRef log, StringRef trace, Arguments &inputs, Workspace &workspace) {
  if (!log.contains(" out of range: ") && !log.contains("relocation truncated to fit") &&
      !log.contains("failed to convert GOTPCREL"))
    return LargeData::NotTheCause;
  StaticData data;
  forEachLinkedObject(trace, [&](const object::ObjectFile &object, StringRef) {
    if (const auto *file = dyn_cast<object::ELFObjectFileBase>(&object))
      data.add(*file);
  });

  LLVMContext context;
  Module module("common blocks", context);
  module.setTargetTriple(Triple(hostArchitecture().triple.str()));
  module.setPICLevel(PICLevel::BigPIC);
  for (const auto &[name, storage] : data.globals)
    if (storage.isCommon && !storage.isDefined && storage.bytes > mostNearBytes)
      defineFarAway(module, name, storage);
  if (!module.global_empty()) {
    const std::optional<std::string> path = workspace.temporary("common", "obj");
    if (!path ||
        !workspace.write(*path, generateHostCode(module, workspace.options, Format::Object, false)))
      return LargeData::Reported;
    // It comes last, so that the same members of archives are linked.
    inputs.push_back(*path);
    return LargeData::Moved;
  }
  if (data.nearBytes + data.farBytes < fewestBytesToBlame)
    return LargeData::NotTheCause;
  report(data, workspace.diagnostics);
  return LargeData::Reported;
}

} // namespace gangway::driver
