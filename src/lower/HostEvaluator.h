// Computes in the host function what HostValues says that it can.
#pragma once

#include "analysis/Dependence.h"
#include "lower/Construct.h"

namespace gangway {

/// It remembers what it has computed, so each branch of the host's code needs a copy of it.
class HostEvaluator {
public:
  HostEvaluator(llvm::IRBuilderBase &builder, Facts &facts, Construct &construct)
      : builder(builder), facts(facts), construct(construct) {}

  llvm::Value *of(llvm::Value *value);
  llvm::Value *of(const Polynomial &polynomial);
  /// For an input up to Input::Kind::Exists.
  llvm::Value *of(const Input &input);

  /// Bounds on `polynomial` over all iterations of `scope` and of the loops around it.
  llvm::Value *greatest(const Polynomial &polynomial, const CountedLoop *scope);
  llvm::Value *least(const Polynomial &polynomial, const CountedLoop *scope);
  /// At least 0, or null if the host cannot know.
  llvm::Value *mostTrips(const CountedLoop &loop);

  /// An address in the capture's own storage. That of an absent one holds zeros.
  llvm::Value *storageOf(const Capture &capture, std::uint64_t offset);
  /// The host address of the capture's data.
  llvm::Value *baseOf(const Capture &capture);

  llvm::Value *max(llvm::Value *first, llvm::Value *second);
  llvm::Value *min(llvm::Value *first, llvm::Value *second);

private:
  llvm::Value *read(const char *function, llvm::Value *place, llvm::Type *type);

  llvm::IRBuilderBase &builder;
  Facts &facts;
  Construct &construct;
  llvm::DenseMap<const void *, llvm::Value *> known;
};

} // namespace gangway
