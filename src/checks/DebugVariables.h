// -g: lets a debugger show a region's variables, and the thread's index, in each of its kernels.
//
// LLVM's debug records follow the variables through the region's function. In a kernel, each
// variable has a stack slot that is stored to wherever a record gives it a value. Records are not
// uses, so a plan is the same with them. Without -g there are none, and nothing here adds any code.
#pragma once

#include "nest/Nest.h"

#include <llvm/IR/DebugInfoMetadata.h>

#include <map>

namespace gangway {

/// The description of `function`, or null unless it was compiled with -g.
llvm::DISubprogram *fullyDescribed(const llvm::Function &function);

/// Keeps in memory the address of each variable that is placed at run time, such as a local array
/// on the device, which a debugger would otherwise lose after its last use.
void keepPlacedVariables(llvm::Module &module);

/// Makes the records of a newly outlined body refer to the region's own values, and adds records
/// for its scalars and private copies. `insideOf` gives what a value of the host has become.
void describeVariables(Region &region, llvm::function_ref<llvm::Value *(llvm::Value *)> insideOf);

class DebugVariables {
public:
  using Lookup = llvm::function_ref<llvm::Value *(llvm::Value *)>;
  using Scopes = llvm::DenseMap<const llvm::MDNode *, llvm::MDNode *>;

  /// `builder` is in the kernel, and `scopes` holds the copies that were made for its locations.
  DebugVariables(llvm::IRBuilderBase &builder, const Nest &nest, InputTable &parameters,
                 Scopes &scopes)
      : builder(builder), nest(nest), region(nest.region), parameters(parameters), scopes(scopes) {}

  /// Shows the captures. `emitInput` gives the value of one of the region's Input operations.
  void begin(bool isSimt, Lookup emitInput);
  /// Call it before `original` is emitted. `copyOf` gives null for a value that is not at hand.
  void follow(const llvm::Instruction &original, Lookup copyOf);
  /// Call it once the kernel is complete.
  void end();

private:
  void collectRecords();
  void showCapture(const Capture &capture, Lookup emitInput);
  const llvm::DILocation *inScopeOfCopy(const llvm::DILocation &place, unsigned copy);
  llvm::AllocaInst *slotOf(llvm::DILocalVariable &variable, const llvm::DILocation *place,
                           bool holdsAddress);
  llvm::DIType *withOwnBounds(llvm::DIType *type);
  llvm::Metadata *ownBound(llvm::Metadata *bound);
  void store(llvm::AllocaInst *slot, std::uint64_t offset, llvm::Value *value);

  struct Slot {
    llvm::AllocaInst *memory;
    llvm::DILocalVariable *variable;
  };

  llvm::IRBuilderBase &builder;
  const Nest &nest;
  const Region &region;
  InputTable &parameters; ///< Those of the kernel.
  Scopes &scopes;
  llvm::DISubprogram *routine = nullptr; ///< Null if there is nothing to show.
  bool isSimt = false;
  llvm::DenseMap<const llvm::Instruction *, llvm::SmallVector<llvm::DbgVariableRecord *>> records;
  std::map<std::tuple<const llvm::DILocalVariable *, const llvm::DILocation *, bool>, Slot> slots;
  /// Parts of a line that were moved out of its loop, where a breakpoint would stop too early.
  llvm::DenseSet<const llvm::Instruction *> hoisted;
  llvm::DenseMap<const llvm::Instruction *, unsigned> copies; ///< Emitted so far.
  std::map<std::tuple<const llvm::DIScope *, const llvm::DILocation *, unsigned>,
           llvm::DILexicalBlock *>
      copyScopes;
  std::vector<llvm::StoreInst *> stores;
};

} // namespace gangway
