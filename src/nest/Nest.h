// A region as a tree of counted loops and the code between them.
#pragma once

#include "nest/CountedLoops.h"
#include "nest/Region.h"

#include <llvm/IR/Dominators.h>

namespace gangway {

struct CountedLoop;

/// One step of a sequence: a counted loop, a block, or any control flow with one way in and one
/// way out. The phis where that flow meets again belong to it.
struct Item {
  const CountedLoop *loop = nullptr;
  /// All of its blocks, those of inner loops too, each after those that dominate it.
  std::vector<llvm::BasicBlock *> blocks;
  std::vector<const CountedLoop *> loops; ///< The outermost counted loops in it.

  [[nodiscard]] std::vector<llvm::Instruction *> instructions() const;
};

struct CountedLoop {
  const llvm::Loop *cycle = nullptr;
  llvm::PHINode *counter = nullptr;
  llvm::Value *trips = nullptr;
  const CountedLoop *parent = nullptr;
  std::vector<const CountedLoop *> children;
  std::vector<Item> body;
  /// Whether it runs exactly once in each iteration of its parent, or of the region.
  bool unconditional = false;

  Location location;
  const LoopDirective *directive = nullptr;
  unsigned place = 0;           ///< Among the loops that its directive collapses.
  llvm::Value *chunk = nullptr; ///< The size in its `gang(static:)` clause, or 0 for `*`.
  std::vector<llvm::CallInst *> arrayReductions;

  /// The header's phis other than the counter.
  [[nodiscard]] std::vector<llvm::PHINode *> carried() const;
  [[nodiscard]] llvm::Value *before(const llvm::PHINode *phi) const {
    return phi->getIncomingValueForBlock(cycle->getLoopPreheader());
  }
  [[nodiscard]] llvm::Value *next(const llvm::PHINode *phi) const {
    return phi->getIncomingValueForBlock(cycle->getLoopLatch());
  }
  [[nodiscard]] bool defines(const llvm::Value *value) const;
  /// A loop encloses itself, and none encloses null, which stands for the region.
  [[nodiscard]] bool encloses(const CountedLoop *other) const {
    return other && cycle->contains(other->cycle);
  }
};

/// The items of `loop` on either side of its one inner loop, which is an item of its own.
llvm::ArrayRef<Item> itemsBeforeChild(const CountedLoop &loop);
llvm::ArrayRef<Item> itemsAfterChild(const CountedLoop &loop);

class Nest {
public:
  /// `function` is the region's, once raised, or a rewritten copy. It is tidied, and must then stay
  /// as it is.
  Nest(const Region &region, llvm::Function &function);

  const Region &region;
  llvm::Function &function;
  std::deque<CountedLoop> loops; ///< In source order, each before those inside it.
  std::vector<Item> body;
  std::vector<llvm::CallInst *> arrayReductions; ///< Those of the construct itself.
  /// The directives of loops that could not be counted, and so run in order.
  std::vector<const LoopDirective *> uncounted;
  const llvm::CallInst *uncountedReduction = nullptr; ///< An array reduction of such a loop.

  /// The innermost counted loop around `block`, or null.
  [[nodiscard]] const CountedLoop *loopOf(const llvm::BasicBlock *block) const;
  /// The loop whose header `block` is, or null.
  [[nodiscard]] const CountedLoop *loopAt(const llvm::BasicBlock *block) const;
  [[nodiscard]] bool dominates(const llvm::BasicBlock *first,
                               const llvm::BasicBlock *second) const {
    return dominators.dominates(first, second);
  }
  [[nodiscard]] static bool isCounter(const llvm::Value *value);
  /// Null for the entry.
  [[nodiscard]] const llvm::BasicBlock *dominatorOf(const llvm::BasicBlock *block) const {
    const llvm::DomTreeNode *node = dominators[block]->getIDom();
    return node ? node->getBlock() : nullptr;
  }
  /// Whether `block` runs once in each iteration of its loop.
  [[nodiscard]] bool alwaysRuns(const llvm::BasicBlock *block) const {
    return straight.contains(block);
  }
  /// Whether `value` is computed in a loop of any kind.
  [[nodiscard]] bool mayRepeat(const llvm::Value *value) const {
    const auto *instruction = llvm::dyn_cast<llvm::Instruction>(value);
    return instruction && cycles.getLoopFor(instruction->getParent());
  }
  /// Whether the user vouches that the iterations of `loop` may run in any order.
  [[nodiscard]] bool isDeclaredIndependent(const CountedLoop &loop) const;

private:
  void addLoops(const llvm::Loop &cycle, CountedLoop *parent);
  std::vector<Item> sequence(const CountedLoop *scope);

  llvm::DominatorTree dominators;
  llvm::LoopInfo cycles;
  std::vector<llvm::BasicBlock *> order;
  llvm::DenseMap<const llvm::Loop *, CountedLoop *> counted;
  llvm::SmallPtrSet<const llvm::BasicBlock *, 32> straight;
};

/// Whether `instruction` saves or restores the top of the stack.
bool isStackMark(const llvm::Instruction &instruction);

/// Whether `instruction` does something at run time beyond giving a value.
bool hasEffect(const llvm::Instruction &instruction);

} // namespace gangway
