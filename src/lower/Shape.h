// Computes the gw_shape of a launch.
#pragma once

#include "lower/HostEvaluator.h"
#include "plan/Plan.h"

namespace gangway {

/// The most threads that a block of `kernel` can get.
unsigned maxThreadsOf(const Region &region, const KernelPlan &kernel);

/// Whether the launch is large enough to fill the GPU although threads take several iterations.
llvm::Value *emitInterleaves(llvm::IRBuilderBase &builder, Facts &facts, HostEvaluator &host,
                             const Schedule &schedule);

/// Whether the trip counts suit an alternative of a kernel.
llvm::Value *emitSuits(llvm::IRBuilderBase &builder, HostEvaluator &host,
                       const KernelPlan &alternative);

/// Fills `shape` for the SIMT targets, or for the CPU.
void emitShape(llvm::IRBuilderBase &builder, Facts &facts, HostEvaluator host,
               const Variant &variant, const KernelPlan &kernel, bool onCpu,
               llvm::Value *interleaves, llvm::Value *shape);

} // namespace gangway
