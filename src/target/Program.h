// A program's device code on its way through the device link, in a form that is still the host's.
#pragma once

#include "markers/Cuda.h"
#include "target/DeviceFlags.h"
#include "target/DeviceSection.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/IR/Module.h>

namespace gangway {

struct DeviceKernel {
  llvm::Function *function = nullptr; ///< Its name is the kernel's symbol in GPU code.
  SimtKernel source;
  BlockNeeds blocks;
  bool batchesLoads = false; ///< See batchesLoadsKey.
  DeviceFlags compiledWith;
  std::string name;
  std::uint64_t flags = 0; ///< gw_kernel_flag bits.
  std::vector<std::uint64_t> parameterOffsets;
  std::uint64_t parameterBytes = 0;
  unsigned part = 0;                  ///< Kernels are compiled for the GPU in parts.
  std::vector<std::uint64_t> globals; ///< Indices into DeviceProgram::globals.
};

struct DeviceGlobal {
  IndexedVariable variable;
  bool isWritten = false;
};

struct DeviceProgram {
  std::unique_ptr<llvm::Module> module;
  std::vector<DeviceKernel> kernels; ///< By rising id.
  /// What all the units say of each variable, by its symbol.
  llvm::StringMap<IndexedVariable> variables;
  llvm::StringSet<> hostOnly;
  bool isDebugged = false; ///< Some of it was compiled with -g.
  /// One for each slot: those that kernels reach, and those that are resident.
  std::vector<DeviceGlobal> globals;
  /// The exported functions that kernels reach, with their hashes; see Definitions.h.
  llvm::StringMap<std::uint64_t> copiedFunctions;
  bool callsAcrossFiles = false;
  /// Of the shared libraries' units that code was taken from.
  std::vector<std::string> fingerprints;
};

} // namespace gangway
