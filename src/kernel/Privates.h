// Where a kernel keeps the allocas of its region.
#pragma once

#include "plan/Plan.h"

namespace gangway {

struct PrivatePlace {
  enum class Kind : std::uint8_t {
    Stack,
    GrowingStack, ///< Allocated where the source does, since only the device knows its size.
    Shared,       ///< A block's shared memory.
    Gang,         ///< These three are in gw_launch_header::privates.
    Row,
    Thread,
    Region, ///< One copy, which all the region's kernels share.
  };
  llvm::AllocaInst *variable;
  Kind kind;
};

/// For the allocas that `kernel` touches under `schedule`.
std::vector<PrivatePlace> placePrivates(Facts &facts, const Variant &variant,
                                        const KernelPlan &kernel, const Layout &layout, bool onCpu);

/// The size of a variable, as a polynomial that the host can compute.
Polynomial bytesOf(Facts &facts, llvm::AllocaInst &variable);

/// If a variable is only ever used as an array of elements of one size, that size; otherwise 0. The
/// copies of neighbouring threads can then be interleaved, element by element.
std::uint64_t elementBytesOf(const Facts &facts, const Object &variable);

/// A gang's part of gw_launch_header::privates: its own bytes, and then the threads' copies of each
/// variable in turn.
struct PrivateLayout {
  llvm::Value *gangBytes;
  llvm::Value *threadBytes;
  /// For each place: its offset among the gang's or a thread's bytes, and the size of one copy.
  std::vector<std::pair<llvm::Value *, llvm::Value *>> slots;
};

/// The host and the kernel each compute it. `rows` is the number of a block's rows.
PrivateLayout layOutPrivates(llvm::IRBuilderBase &builder, Facts &facts,
                             llvm::ArrayRef<PrivatePlace> places, llvm::Value *rows,
                             llvm::function_ref<llvm::Value *(const Polynomial &)> compute);

} // namespace gangway
