// What front ends and passes record about whole functions, globals and allocations. It is kept as
// LLVM attributes, so it travels in the bitcode that objects store.
#pragma once

#include "support/Diagnostics.h"

#include <cstdint>
#include <optional>
#include <string>

namespace llvm {
class CallBase;
class Function;
class GlobalVariable;
} // namespace llvm

namespace gangway {

/// A level of parallelism, from the least.
enum class Level : std::uint8_t { Seq, Vector, Worker, Gang };

/// An `acc routine` directive, on a definition or a declaration.
struct Routine {
  Level level = Level::Seq;
  unsigned gangDimension = 1;
  std::string bind; ///< The symbol that device code calls instead, if not empty.
  bool noHost = false;
};
void markRoutine(llvm::Function &function, const Routine &routine);
std::optional<Routine> routineOf(const llvm::Function &function);

/// A function that only devices can run, such as an `attributes(device)` procedure. It is stored
/// for the device link, and its body is left out of the host's code.
void markDeviceOnly(llvm::Function &function);
bool isDeviceOnly(const llvm::Function &function);

/// A device-only function that is launched as a grid. It returns nothing. Its parameters are
/// scalars, pointers or `byval` objects, in the order of the launch's parameter buffer.
struct SimtKernel {
  std::uint64_t id = 0; ///< That of its gw_kernel; unique in the program.
  std::string name;     ///< For reports and profilers; the device link makes it unique.
  Location location;
  unsigned maxThreads = 0; ///< The largest block it is launched with, or 0 if unknown.
  bool hasHeader = false;  ///< Its first parameters are the fields of a gw_launch_header.
};
void markKernel(llvm::Function &function, const SimtKernel &kernel);
std::optional<SimtKernel> kernelOf(const llvm::Function &function);

/// How a global, defined or only declared here, comes to have a copy on each device.
enum class Residence : std::uint8_t {
  Undeclared, ///< Mapped by each launch that reaches it, unless it is present.
  /// `declare create`, `copyin` or `device_resident`, or CUDA Fortran `device` or `constant`: it is
  /// present for as long as the device is in use, and starts with the host's bytes.
  Resident,
  Link, ///< `declare link`: it must be present when a kernel reaches it.
  /// The descriptor of a CUDA Fortran device array: the host's bytes are the truth, and each
  /// launch sees them as they are then.
  Mirrored,
};
/// `name` is the user's, for messages.
void markGlobal(llvm::GlobalVariable &global, Residence residence, const std::string &name);
Residence residenceOf(const llvm::GlobalVariable &global);
/// The user's name for `global`: the one marked, or else one recovered from its symbol.
std::string sourceNameOf(const llvm::GlobalVariable &global);
std::string sourceNameOfSymbol(llvm::StringRef symbol);

/// Names the variable whose memory `call` returns, for messages.
void markAllocation(llvm::CallBase &call, llvm::StringRef name);
/// That name, or nothing.
llvm::StringRef sourceNameOf(const llvm::CallBase &call);

} // namespace gangway
