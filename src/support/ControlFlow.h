// Structured control flow for a builder that stands at the end of an unfinished block.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace gangway {

using Values = llvm::SmallVector<llvm::Value *, 4>;

/// Each arm returns the same number of values, which are merged.
Values emitIf(llvm::IRBuilderBase &builder, llvm::Value *condition,
              llvm::function_ref<Values()> whenTrue, llvm::function_ref<Values()> whenFalse);
void emitWhen(llvm::IRBuilderBase &builder, llvm::Value *condition,
              llvm::function_ref<void()> body);
void emitReturnUnless(llvm::IRBuilderBase &builder, llvm::Value *condition);

struct LoopRange {
  llvm::Value *first;
  llvm::Value *end; ///< Not included, and compared as signed.
  llvm::Value *step;
  llvm::SmallVector<llvm::Metadata *, 2> properties{}; ///< Entries of llvm.loop.
};

/// `body` takes the index and the carried values, and returns those for the next iteration.
Values emitFor(llvm::IRBuilderBase &builder, const LoopRange &steps, const Values &carried,
               llvm::function_ref<Values(llvm::Value *, const Values &)> body);

/// The property of a loop that runs once or so, for which a trip count would cost a division.
llvm::Metadata *neverUnroll(llvm::LLVMContext &context);
llvm::Metadata *unrollBy(llvm::LLVMContext &context, unsigned count);

/// Stack memory of the function that `builder` is in.
llvm::AllocaInst *allocateOnEntry(llvm::IRBuilderBase &builder, llvm::Type *type,
                                  const llvm::Twine &name = "");
llvm::AllocaInst *allocateBytes(llvm::IRBuilderBase &builder, std::uint64_t bytes,
                                const llvm::Twine &name = "");

/// `base` plus a constant number of bytes.
llvm::Value *offsetBy(llvm::IRBuilderBase &builder, llvm::Value *base, std::uint64_t bytes);

} // namespace gangway
