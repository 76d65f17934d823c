// The runtime calls that every directive is made of.
#pragma once

#include "markers/Marker.h"

#include <llvm/IR/IRBuilder.h>

namespace gangway {

/// A gw_data, with values of the host function.
struct DataRecord {
  struct Range {
    llvm::Value *offset, *count, *stride;
    bool indirect = false;
  };
  std::string name;
  int action = 0;
  int flags = 0;
  llvm::Value *base = nullptr;
  llvm::Value *elementBytes = nullptr;
  std::vector<Range> ranges{};
  llvm::Value *slot = nullptr;
  llvm::Value *slotBytes = nullptr;
};

/// Whether the runtime has anything to do for a clause of this kind.
bool movesData(Clause::Kind kind);

/// Where a clause's section starts, in bytes from its base, and how many bytes it spans.
std::pair<llvm::Value *, llvm::Value *> spanOf(llvm::IRBuilderBase &builder, const Marker &marker,
                                               const Clause &clause);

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

class Construct {
public:
  /// Begins the construct, and waits as its `wait` clause says.
  Construct(llvm::IRBuilderBase &builder, const Marker &marker);

  /// Calls a function that takes the construct, and then `arguments`.
  llvm::Value *call(llvm::StringRef name, llvm::Type *result = nullptr,
                    llvm::ArrayRef<llvm::Value *> arguments = {});

  /// Builds the construct's table of gw_data.
  void setData(llvm::ArrayRef<DataRecord> records);
  /// Calls a function that takes the construct and that table, unless it is empty.
  void callWithData(llvm::StringRef name);
  /// That table and its length.
  std::pair<llvm::Value *, llvm::Value *> dataTable();
  llvm::Value *dataRecord(size_t index);
  llvm::Value *deviceAddress(size_t index);

  /// Whether the GPU or the emulator runs the construct.
  llvm::Value *isSimt();

  llvm::Instruction *begin = nullptr; ///< The call of gw_begin.

private:
  llvm::IRBuilderBase &builder;
  llvm::Value *record;
  llvm::Value *data = nullptr;
  size_t dataCount = 0;
};

DataRecord recordOf(llvm::IRBuilderBase &builder, Construct &construct, const Marker &marker,
                    const Clause &clause);

/// Stores a field of a C structure.
void storeField(llvm::IRBuilderBase &builder, llvm::Value *record, std::uint64_t offset,
                llvm::Value *value);
/// Stores all of them, in order.
void storeFields(llvm::IRBuilderBase &builder, llvm::Value *record,
                 llvm::ArrayRef<llvm::Value *> fields);

} // namespace gangway
