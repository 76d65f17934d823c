// Writes the gw_image of abi/gangway_image.h, and the calls that register it.
#pragma once

#include "abi/gangway_image.h"
#include "target/Program.h"

namespace gangway {

struct GpuCode {
  gw_code_kind kind;
  unsigned capability;
  std::string bytes;
  unsigned part = 0;
};

/// The emulator's code. It is in the module that the image is written to.
struct EmulatedCode {
  struct Kernel {
    llvm::Function *entry;
    std::vector<llvm::GlobalVariable *> shared;
  };
  std::vector<Kernel> kernels; ///< One for each of the program's, or none.
  llvm::GlobalVariable *slots = nullptr;
  std::vector<llvm::GlobalVariable *> constants;
};

void writeImage(llvm::Module &module, const DeviceProgram &program, unsigned targets,
                llvm::ArrayRef<GpuCode> gpuCode, const EmulatedCode &emulated);

} // namespace gangway
