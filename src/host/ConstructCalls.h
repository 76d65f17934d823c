// The runtime calls that every directive is made of.
#pragma once

#include "nest/Construct.h"

#include <llvm/IR/IRBuilder.h>

namespace gangway {

/// Lets `builder` add control flow just before `position`, until this is destroyed.
class Insertion {
public:
  Insertion(llvm::IRBuilderBase &builder, llvm::Instruction *position);
  Insertion(const Insertion &) = delete;
  Insertion &operator=(const Insertion &) = delete;
  ~Insertion() { builder.CreateBr(rest); }

private:
  llvm::IRBuilderBase &builder;
  llvm::BasicBlock *rest;
};

class ConstructCalls {
public:
  /// Begins the construct, and waits as its `wait` clause says.
  ConstructCalls(llvm::IRBuilderBase &builder, const Construct &construct);

  /// Calls a function that takes the construct, and then `arguments`.
  llvm::Value *call(llvm::StringRef name, llvm::Type *result = nullptr,
                    llvm::ArrayRef<llvm::Value *> arguments = {});

  /// Makes a record that names a C pointer stand for what that points to; see DataRecord::Target.
  DataRecord followPointer(DataRecord named);
  /// Builds the construct's table of gw_data.
  void setData(llvm::ArrayRef<DataRecord> records);
  /// Calls a function that takes the construct and that table, unless it is empty.
  void callWithData(llvm::StringRef name);
  /// The table of gw_data, and its length.
  std::pair<llvm::Value *, llvm::Value *> dataTable();
  llvm::Value *dataRecord(size_t index);
  llvm::Value *deviceAddress(size_t index);

  /// Whether the GPU or the emulator runs the construct.
  llvm::Value *isSimt();
  llvm::Value *multiprocessors();

private:
  llvm::IRBuilderBase &builder;
  llvm::Value *record;
  llvm::Value *data = nullptr;
  size_t dataCount = 0;
};

/// Stack memory for what the runtime is told, as opposed to the user's data.
llvm::Value *allocateRecord(llvm::IRBuilderBase &builder, std::uint64_t bytes, const char *name);

/// Stores a field of a C structure.
void storeField(llvm::IRBuilderBase &builder, llvm::Value *record, std::uint64_t offset,
                llvm::Value *value);
/// Stores all of them, in order.
void storeFields(llvm::IRBuilderBase &builder, llvm::Value *record,
                 llvm::ArrayRef<llvm::Value *> fields);

} // namespace gangway
