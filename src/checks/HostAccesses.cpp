#include "checks/HostAccesses.h"

#include "nest/Operations.h"
#include "target/Records.h"

#include <llvm/Analysis/CaptureTracking.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <map>

using namespace llvm;

namespace gangway {
namespace {

constexpr const char *userTag = "gw.user.access";

class Watcher {
public:
  explicit Watcher(Module &module) : module(module), builder(module.getContext()) {}

  void watch(Instruction &access) {
    if (auto *block = dyn_cast<MemIntrinsic>(&access)) {
      if (auto *copy = dyn_cast<MemTransferInst>(block))
        tell(access, false, copy->getRawSource(), block->getLength());
      tell(access, true, block->getRawDest(), block->getLength());
    } else if (auto *call = dyn_cast<CallInst>(&access)) {
      watchLibrary(*call);
    } else if (auto *variable = dyn_cast<AllocaInst>(&access)) {
      // Its place may have been another variable's.
      const auto bytes = variable->getAllocationSize(module.getDataLayout());
      if (mayBePresent(variable))
        forget(*variable->getNextNode(), variable, bytes.value_or(TypeSize::getZero()));
    } else {
      tell(access, isa<StoreInst>(access), getLoadStorePointerOperand(&access),
           builder.getInt64(module.getDataLayout().getTypeStoreSize(getLoadStoreType(&access))));
    }
  }

private:
  bool mayBePresent(const Value *pointer) {
    const Value *object = getUnderlyingObject(pointer);
    if (const auto *global = dyn_cast<GlobalVariable>(object))
      return !global->isConstant() && global->getAddressSpace() == 0;
    if (!isa<AllocaInst>(object))
      return pointer->getType()->getPointerAddressSpace() == 0;
    const auto [known, isNew] = escapes.try_emplace(object);
    return isNew ? known->second = PointerMayBeCaptured(object, true) : known->second;
  }

  /// With no `bytes`, `address` is that of a descriptor.
  void tell(Instruction &access, bool isWrite, Value *address, Value *bytes) {
    const Location where = locationOf(access);
    if (!where.line || (bytes && !mayBePresent(address)))
      return;
    Constant *&site = sites[{where.file, where.line}];
    if (!site)
      site = siteConstant(module, where, "");
    builder.SetInsertPoint(isWrite ? access.getNextNode() : &access);
    builder.SetCurrentDebugLocation(access.getDebugLoc());
    SmallVector<Value *> arguments{site, address};
    if (bytes)
      arguments.push_back(builder.CreateZExt(bytes, builder.getInt64Ty()));
    callExternal(builder,
                 std::string(isWrite ? "gw_host_wrote" : "gw_host_reads") + (bytes ? "" : "_array"),
                 builder.getVoidTy(), arguments);
  }

  void forget(Instruction &position, Value *address, std::uint64_t bytes) {
    builder.SetInsertPoint(&position);
    callExternal(builder, "gw_host_forgets", builder.getVoidTy(),
                 {address, builder.getInt64(bytes)});
  }

  /// Frees, and the routines of Fortran's library that read or write a whole array.
  void watchLibrary(CallInst &call) {
    StringRef name = call.getCalledOperand()->getName();
    if (name == "free" || name.starts_with("_ZdlPv") || name.starts_with("_ZdaPv"))
      forget(call, call.getArgOperand(0), 0);
    if (!name.consume_front("_FortranA"))
      return;
    const auto array = [&](unsigned index, bool isWrite) {
      tell(call, isWrite, call.getArgOperand(index), nullptr);
    };
    const auto startsName = [&](StringRef prefix) { return name.starts_with(prefix); };
    if (name.starts_with("Assign") || name.starts_with("DotProduct")) {
      array(1, false);
      array(0, name.starts_with("Assign"));
    } else if (name == "ioOutputDescriptor" || name == "ioInputDescriptor") {
      array(1, name == "ioInputDescriptor");
    } else if (name == "RandomNumber") {
      array(0, true);
    } else if (any_of(ArrayRef<StringRef>{"Sum", "Product", "Maxval", "Minval", "Norm2"},
                      startsName)) {
      array(name.ends_with("Dim"), false);
    }
  }

  Module &module;
  IRBuilder<> builder;
  DenseMap<const Value *, bool> escapes;
  std::map<std::pair<std::string, unsigned>, Constant *> sites;
};

} // namespace

void markHostAccesses(Module &module) {
  for (Function &function : module)
    for (Instruction &instruction : instructions(function))
      if (isa<LoadInst, StoreInst, AllocaInst, CallInst>(instruction))
        addTag(instruction, userTag);
}

void watchHostAccesses(Module &module) {
  SmallVector<Instruction *> accesses;
  for (Function &function : module)
    for (Instruction &instruction : instructions(function))
      if (hasTag(&instruction, userTag))
        accesses.push_back(&instruction);
  Watcher watcher(module);
  for (Instruction *access : accesses)
    watcher.watch(*access);
}

} // namespace gangway
