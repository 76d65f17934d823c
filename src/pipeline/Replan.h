// Keeps what the link needs to plan a file again, once it sees callers and callees in other files.
//
// A routine's loops are made serial when its file is compiled, and a region is planned without the
// routines of other files. So an object with either keeps its module as the front end wrote it.
#pragma once

#include "support/PipelineOptions.h"
#include "target/DeviceSection.h"

namespace gangway {

/// The bitcode of `module`, with the options that its plans depend on. It is empty unless the
/// module uses a routine of another file, or exports one that has loop directives.
std::string keepMarkedCode(llvm::Module &module, const PipelineOptions &options);

/// Plans each such file that has regions again, with the routines of the others at hand, and prints
/// the outcome of `stage`. The program's own code stays as it was compiled.
void printPlansAcrossFiles(llvm::ArrayRef<DeviceUnit> units, const std::string &stage,
                           Diagnostics &diagnostics);

} // namespace gangway
