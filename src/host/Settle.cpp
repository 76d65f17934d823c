#include "host/Settle.h"

#include "abi/gangway_waits.h"
#include "host/Visibility.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

namespace gangway {
namespace {

/// Before the program's own constructors, and after its destructors.
constexpr int startPriority = 101;

/// What an instruction does to a wait that may be owed.
enum class Role : std::uint8_t {
  None,
  Settles,   ///< The wait must be done before it.
  TakesOver, ///< It is part of a directive, and the directive has the wait.
  Leaves,    ///< A wait may be owed after it, whether or not one was before.
  PassesOn,  ///< Likewise, and the wait must be done before it unless its callee is listed.
};

/// The gw_code_list that a module's functions join. All the objects of one link share it.
class CodeList {
public:
  explicit CodeList(Module &module)
      : module(module), builder(module.getContext()),
        distanceBytes(is_contained({CodeModel::Medium, CodeModel::Large},
                                   module.getCodeModel().value_or(CodeModel::Small))
                          ? 8
                          : 4),
        section(("gangway_code" + Twine(distanceBytes * 8)).str()),
        group(module.getOrInsertComdat(section + ".list")) {
    isOwed = shared(builder.getInt8(0), "is_owed");
    // Code of any model reaches it directly.
    isOwed->setCodeModel(CodeModel::Small);
  }

  void add(Function &function) const {
    function.setMetadata(LLVMContext::MD_pcsections,
                         MDBuilder(module.getContext()).createPCSections({{section, {}}}));
  }

  /// Makes the functions that tell the runtime of the list, if the program has a runtime.
  void registerAtStart() {
    static_assert(sizeof(gw_code_list) == 32, "its fields are listed here");
    GlobalVariable *list =
        shared(ConstantStruct::getAnon(
                   {edge("__start_"), edge("__stop_"), builder.getInt64(distanceBytes), isOwed}),
               "list");
    appendToGlobalCtors(module, announcer("gw_register_code", list), startPriority, list);
    appendToGlobalDtors(module, announcer("gw_unregister_code", list), startPriority, list);
  }

  /// A function of the runtime that takes a pointer. It is null in a program with no runtime.
  Function *runtime(StringRef name) {
    auto *function = cast<Function>(
        module.getOrInsertFunction(name, builder.getVoidTy(), builder.getPtrTy()).getCallee());
    function->setLinkage(GlobalValue::ExternalWeakLinkage);
    function->setDoesNotThrow();
    return function;
  }

  GlobalVariable *isOwed = nullptr;

private:
  template <typename Object>
  Object *share(Object *object) {
    object->setVisibility(GlobalValue::HiddenVisibility);
    object->setComdat(group);
    return object;
  }

  GlobalVariable *shared(Constant *value, const std::string &name) {
    return share(new GlobalVariable(module, value->getType(), false, GlobalValue::WeakODRLinkage,
                                    value, section + "." + name));
  }

  Constant *edge(const std::string &prefix) {
    auto *symbol = new GlobalVariable(module, builder.getInt8Ty(), true,
                                      GlobalValue::ExternalWeakLinkage, nullptr, prefix + section);
    symbol->setVisibility(GlobalValue::HiddenVisibility);
    return symbol;
  }

  Function *announcer(StringRef name, GlobalVariable *list) {
    Function *callee = runtime(name);
    Function *function =
        share(Function::Create(FunctionType::get(builder.getVoidTy(), false),
                               GlobalValue::WeakODRLinkage, section + "." + name, module));
    builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", function));
    ReturnInst *end = builder.CreateRetVoid();
    builder.SetInsertPoint(end);
    Value *exists = builder.Insert(
        new ICmpInst(CmpInst::ICMP_NE, callee, Constant::getNullValue(callee->getType())));
    builder.SetInsertPoint(SplitBlockAndInsertIfThen(exists, end->getIterator(), false));
    builder.CreateCall(callee, list);
    return function;
  }

  Module &module;
  IRBuilder<> builder;
  const unsigned distanceBytes;
  const std::string section;
  Comdat *group;
};

bool canBeListed(const Function &function) {
  return !function.isDeclarationForLinker() && !function.hasFnAttribute(Attribute::Naked);
}

/// The callee of `instruction`, if it is certain to be this module's own listed code.
Function *ownCallee(const Instruction &instruction) {
  const auto *call = dyn_cast<CallBase>(&instruction);
  Function *callee = call ? call->getCalledFunction() : nullptr;
  return callee && canBeListed(*callee) && callee->hasExactDefinition() && callee->isDSOLocal()
             ? callee
             : nullptr;
}

class Settler {
public:
  explicit Settler(Module &module)
      : libraryOfTarget(module.getTargetTriple()), library(libraryOfTarget), list(module) {
    if (const Function *begin = module.getFunction("gw_begin"))
      for (const User *call : begin->users())
        constructs.insert(call->getOperand(0));
  }

  void run(ArrayRef<Function *> functions) {
    findDebtors(functions);
    for (Function *function : functions) {
      for (const auto &[before, next] : findChecks(*function))
        insertCheck(*before, next);
      list.add(*function);
    }
    list.registerAtStart();
  }

private:
  enum class Next : std::uint8_t { Nothing, Callee, Caller };
  using Checks = SmallVector<std::pair<Instruction *, Next>>;

  [[nodiscard]] Role roleOf(const Instruction &instruction) const {
    if (const Function *callee = ownCallee(instruction))
      return debtors.contains(callee) ? Role::Leaves : Role::None;
    switch (visibilityOf(instruction, library)) {
    case Visibility::None: return Role::None;
    case Visibility::CallsBack: return Role::Leaves;
    case Visibility::Seen: return Role::Settles;
    case Visibility::Unknown: break;
    }
    const auto &call = cast<CallBase>(instruction);
    const Function *callee = call.getCalledFunction();
    const StringRef name = callee ? callee->getName() : "";
    if (name == "gw_end_late" || name == "gw_end_queued")
      return Role::Leaves;
    return name == "gw_resume" || (!call.arg_empty() && constructs.contains(call.getArgOperand(0)))
               ? Role::TakesOver
               : Role::PassesOn;
  }

  /// Finds the functions that may return with a wait that was not owed when they were called. The
  /// others can owe one only if their caller is listed, so they need not ask.
  void findDebtors(ArrayRef<Function *> functions) {
    for (const Function *function : functions)
      if (any_of(instructions(*function), [&](const Instruction &each) {
            return is_contained({Role::Leaves, Role::PassesOn}, roleOf(each));
          }))
        debtors.insert(function);
    for (std::size_t next = 0; next < debtors.size(); ++next)
      for (const User *user : debtors[next]->users())
        if (const auto *call = dyn_cast<CallBase>(user); call && ownCallee(*call) == debtors[next])
          debtors.insert(call->getFunction());
  }

  /// Returns whether a wait may be owed at the end of `block`.
  bool follow(BasicBlock &block, bool mayOwe, Checks *checks) const {
    const bool asksCaller = debtors.contains(block.getParent());
    // Nothing may come between a call that must be a jump and its return.
    const Instruction *exit = block.getTerminatingMustTailCall();
    exit = exit ? exit : dyn_cast<ReturnInst>(block.getTerminator());
    for (Instruction &instruction : block) {
      const Role role = roleOf(instruction);
      if (checks && mayOwe && &instruction == exit && asksCaller)
        checks->emplace_back(&instruction, Next::Caller);
      if (checks && mayOwe && (role == Role::Settles || role == Role::PassesOn))
        checks->emplace_back(&instruction, role == Role::Settles ? Next::Nothing : Next::Callee);
      if (role != Role::None)
        mayOwe = role == Role::Leaves || role == Role::PassesOn;
    }
    return mayOwe;
  }

  Checks findChecks(Function &function) const {
    SetVector<BasicBlock *> owing; // A wait may be owed as each of these starts.
    owing.insert(&function.getEntryBlock());
    for (BasicBlock &block : function)
      if (follow(block, false, nullptr))
        owing.insert_range(successors(&block));
    for (std::size_t next = 0; next < owing.size(); ++next)
      if (follow(*owing[next], true, nullptr))
        owing.insert_range(successors(owing[next]));
    Checks checks;
    for (BasicBlock &block : function)
      follow(block, owing.contains(&block), &checks);
    return checks;
  }

  void insertCheck(Instruction &before, Next next) {
    // A variable stays in the frame only if it stays in the first block.
    if (BasicBlock &block = *before.getParent(); block.isEntryBlock())
      for (Instruction &later : make_early_inc_range(make_range(before.getIterator(), block.end())))
        if (const auto *variable = dyn_cast<AllocaInst>(&later);
            variable && variable->isStaticAlloca())
          later.moveBefore(before.getIterator());
    IRBuilder<> builder(&before);
    LoadInst *flag = builder.CreateLoad(builder.getInt8Ty(), list.isOwed);
    flag->setAtomic(AtomicOrdering::Monotonic);
    builder.SetInsertPoint(
        SplitBlockAndInsertIfThen(builder.CreateIsNotNull(flag), before.getIterator(), false,
                                  MDBuilder(before.getContext()).createUnlikelyBranchWeights()));
    builder.SetCurrentDebugLocation(before.getDebugLoc());
    Value *code = Constant::getNullValue(builder.getPtrTy());
    if (next == Next::Callee)
      code = cast<CallBase>(before).getCalledOperand();
    else if (next == Next::Caller)
      code = builder.CreateIntrinsic(Intrinsic::returnaddress, builder.getInt32(0));
    builder.CreateCall(list.runtime("gw_settle"), code);
  }

  const TargetLibraryInfoImpl libraryOfTarget;
  const TargetLibraryInfo library;
  CodeList list;
  SmallPtrSet<const Value *, 16> constructs; ///< The gw_construct of each directive.
  SetVector<const Function *> debtors;
};

} // namespace

void settleWaits(Module &module) {
  const SmallVector<Function *> functions(
      make_pointer_range(make_filter_range(module, canBeListed)));
  if (!functions.empty())
    Settler(module).run(functions);
}

} // namespace gangway
