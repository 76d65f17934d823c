#include "target/emulator/AccessNames.h"

#include "abi/gangway_image.h"
#include "markers/Annotations.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Instructions.h>

#include <set>

using namespace llvm;

namespace gangway {
namespace {

struct Name {
  std::string variable;
  bool isBehindPointer = false;
  std::string member{};
  auto operator<=>(const Name &) const = default;
};

class Namer {
public:
  explicit Namer(const DeviceProgram &program) : program(program) {}

  std::set<Name> names;

  void visitAccess(const Use &pointer, bool isBehindPointer) {
    const auto &access = *cast<Instruction>(pointer.getUser());
    if (const MDNode *given = access.getMetadata(accessedVariableKey))
      add(cast<MDString>(given->getOperand(0))->getString(), isBehindPointer);
    else
      visit(pointer.get(), isBehindPointer);
  }

private:
  void visit(const Value *pointer, bool isBehindPointer) {
    SmallVector<const Value *> roots;
    getUnderlyingObjects(pointer, roots, nullptr, 0);
    for (const Value *root : roots) {
      if (!seen.insert(root).second)
        continue;
      if (const auto *global = dyn_cast<GlobalVariable>(root))
        addGlobal(*global, isBehindPointer);
      else if (const auto *load = dyn_cast<LoadInst>(root))
        visitLoad(*load, isBehindPointer);
      else if (const auto *call = dyn_cast<CallInst>(root))
        add(sourceNameOf(*call), isBehindPointer);
      else if (const StringRef name = root->getName(); isa<Argument, AllocaInst>(root))
        add(name.contains(parameterSuffix) ? name.split(parameterSuffix).first
                                           : name.split('.').first,
            isBehindPointer);
    }
  }

  void visitLoad(const LoadInst &load, bool isBehindPointer) {
    const DataLayout &layout = load.getDataLayout();
    std::int64_t offset = 0;
    const Value *base = GetPointerBaseWithConstantOffset(load.getPointerOperand(), offset, layout);
    if (base->getName() == GW_SLOTS_SYMBOL) {
      add(program.globals.at(offset / layout.getPointerSize()).variable.name, isBehindPointer);
      return;
    }
    if (const MDNode *given = load.getMetadata(accessedVariableKey);
        given && given->getNumOperands() > 1) {
      names.insert({cast<MDString>(given->getOperand(0))->getString().str(), isBehindPointer,
                    cast<MDString>(given->getOperand(1))->getString().str()});
      return;
    }
    // A descriptor or a pointer variable starts with the address of its data.
    const bool isOwn = offset == 0 && !isa<GetElementPtrInst>(base) && !isa<PHINode>(base) &&
                       !load.hasMetadata(accessedVariableKey);
    visitAccess(load.getOperandUse(0), isBehindPointer || !isOwn);
  }

  void addGlobal(const GlobalVariable &global, bool isBehindPointer) {
    // A routine's static variable has the routine's name before its own.
    const std::string name = sourceNameOf(global);
    StringRef rest = name;
    while (rest.contains('.') && all_of(rest.rsplit('.').second, isDigit))
      rest = rest.rsplit('.').first;
    if (!rest.starts_with(".") && !rest.starts_with("gw"))
      add(rest.substr(rest.rfind('.') + 1), isBehindPointer);
  }

  void add(StringRef variable, bool isBehindPointer) {
    if (!variable.empty())
      names.insert({variable.str(), isBehindPointer});
  }

  const DeviceProgram &program;
  SmallPtrSet<const Value *, 8> seen;
};

} // namespace

std::string nameOfAccessed(const Use &pointer, const DeviceProgram &program) {
  Namer namer(program);
  namer.visitAccess(pointer, false);
  return join(map_range(namer.names,
                        [](const Name &each) {
                          return (each.isBehindPointer ? "a pointer in " : "") +
                                 (each.member.empty() ? ""
                                                      : "the member '" + each.member + "' of ") +
                                 "'" + each.variable + "'";
                        }),
              " or ");
}

} // namespace gangway
