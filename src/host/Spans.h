// The bytes that accesses or arrays span, computed in the host function.
#pragma once

#include "analysis/Footprint.h"
#include "host/HostEvaluator.h"

namespace gangway {

/// From `begin` to just before `end`: addresses, or offsets from the start of some data.
struct Span {
  llvm::Value *begin, *end;
};

/// The offsets that `reaches` span, which are both 0 if none of them happens.
Span offsetsOf(llvm::IRBuilderBase &builder, Facts &facts, HostEvaluator &host,
               llvm::ArrayRef<Reach> reaches);

/// Makes `record` select all the elements that the descriptor of `capture` describes.
void addDescriptorRanges(llvm::IRBuilderBase &builder, HostEvaluator &host, const Capture &capture,
                         DataRecord &record);

/// The offsets of all the data of `capture`, if its declaration or its descriptor gives them.
std::optional<Span> declaredOffsetsOf(llvm::IRBuilderBase &builder, HostEvaluator &host,
                                      const Capture &capture);

} // namespace gangway
