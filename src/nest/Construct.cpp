#include "nest/Construct.h"

using namespace llvm;

namespace gangway {

std::pair<Value *, Value *> DataRecord::span(IRBuilderBase &builder) const {
  Value *zero = builder.getInt64(0);
  Value *offset = zero;
  Value *bytes = elementBytes;
  Value *empty = builder.getFalse();
  for (const Range &range : ranges) {
    Value *reach =
        builder.CreateMul(builder.CreateSub(range.count, builder.getInt64(1)), range.stride);
    Value *backwards = builder.CreateSelect(builder.CreateICmpSLT(reach, zero), reach, zero);
    offset = builder.CreateAdd(builder.CreateAdd(range.offset, backwards), offset);
    bytes = builder.CreateAdd(builder.CreateSub(reach, builder.CreateShl(backwards, 1)), bytes);
    empty = builder.CreateOr(builder.CreateICmpSLE(range.count, zero), empty);
  }
  return {offset, builder.CreateSelect(empty, zero, bytes)};
}

} // namespace gangway
