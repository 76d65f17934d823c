// The next version of a nest, while it is being written.
#pragma once

#include "rewrite/Versions.h"

#include <llvm/Transforms/Utils/ValueMapper.h>

namespace gangway {

/// A counted loop of the copy, as it is at the moment.
struct LoopParts {
  explicit LoopParts(llvm::PHINode &counter);

  llvm::PHINode *counter;
  llvm::ICmpInst *test;
  llvm::Instruction *increment;
  llvm::BasicBlock *preheader, *header, *body, *exit;
};

/// Rewrites read the source's analyses, and change a copy that is made when first asked for.
class Draft {
public:
  Draft(Version &source, Versions &versions)
      : facts(source.facts), nest(facts.nest), source(source), versions(versions) {}

  Facts &facts;
  const Nest &nest;

  [[nodiscard]] const Verdict &verdictOf(const CountedLoop &loop) const {
    return source.verdicts.at(&loop);
  }
  /// The copy of a value of the source.
  template <typename Kind>
  Kind *operator[](Kind *value) {
    return llvm::cast<Kind>(copyOf(value));
  }
  LoopParts partsOf(const CountedLoop &loop) { return LoopParts(*(*this)[loop.counter]); }
  /// Adds a second `loop` to the copy, which nothing leads to yet. `values` gets what each of the
  /// first's has become, and says beforehand what stands for the blocks around it.
  void repeat(const CountedLoop &loop, llvm::ValueToValueMapTy &values);
  /// The same, with the second loop running straight after the first.
  void repeatAfter(const CountedLoop &loop, llvm::ValueToValueMapTy &values);
  llvm::Value *emit(llvm::IRBuilderBase &builder, const Polynomial &polynomial);

  void relyOn(const Tests &tests) { addTests(versions.tests, tests); }
  /// Notes that stores to the scratch `object` have been left out.
  void leaveUnwritten(const Object &object);
  void remark(const CountedLoop &loop, std::string text);

  /// The copy, without the code that has lost its purpose; or null if there is none.
  llvm::Function *finish();

private:
  llvm::Value *copyOf(llvm::Value *value);

  Version &source;
  Versions &versions;
  llvm::Function *copy = nullptr;
  llvm::ValueToValueMapTy copies;
};

} // namespace gangway
