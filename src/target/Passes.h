// Running LLVM's optimiser and code generators on device code.
#pragma once

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/CodeGen.h>

#include <memory>

namespace llvm {
class LLVMContext;
class Module;
class TargetMachine;
class TargetOptions;
} // namespace llvm

namespace gangway {

class Diagnostics;

/// LLVM's warnings and remarks about device code are dropped.
void reportErrorsTo(Diagnostics &diagnostics, llvm::LLVMContext &context);

std::unique_ptr<llvm::TargetMachine>
createMachine(llvm::StringRef triple, llvm::StringRef processor, llvm::StringRef features,
              const llvm::TargetOptions &options, llvm::CodeGenOptLevel level);

/// Runs a pipeline written as for `opt -passes`. `machine` may be null. Loops are never vectorised.
void runPipeline(llvm::Module &module, llvm::StringRef pipeline, llvm::TargetMachine *machine);

/// Instruction selection and scheduling take time in the square of a block's length. So any block
/// with more instructions than `longest` is cut into short ones, which stay apart.
void cutLongBlocks(llvm::Module &module, std::size_t longest);

/// Checks the module, and compiles it.
llvm::SmallString<0> generateCode(llvm::Module &module, llvm::TargetMachine &machine,
                                  llvm::CodeGenFileType type);

} // namespace gangway
