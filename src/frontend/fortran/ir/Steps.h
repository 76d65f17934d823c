// The steps that take Flang's HLFIR, with its placeholders, to LLVM IR with markers.
#pragma once

#include "frontend/fortran/ir/Unit.h"

namespace llvm {
class Module;
} // namespace llvm

namespace gangway::fortran {

/// A context with all the dialects that Flang uses.
std::unique_ptr<mlir::MLIRContext> createContext();
/// Runs the passes that Flang's OpenMP operations need before any other.
void prepareOpenMp(Unit &unit);
/// Runs the steps below up to FIR. Returns false after an error. With `dump`, prints the module
/// before and after.
bool lowerToFir(Unit &unit, bool dump);
/// Turns the placeholders into markers, and annotates functions and globals.
void finishModule(Unit &unit, llvm::Module &module);

void adaptLibraryCalls(Unit &unit);
/// Adds the checks of -Mbounds, outside compute constructs.
void checkSubscripts(Unit &unit);
void defineSubscriptError(llvm::Module &module);
/// Reports branches into or out of a construct.
void checkBranches(Unit &unit);
/// Replaces each pair of markers around an atomic statement by markers on its accesses.
void markAtomics(Unit &unit);
/// Lists the variables that each region uses, and gives the region its own declarations of them.
void isolateRegions(Unit &unit);
/// In FIR, makes those declarations use the listed addresses. Until then they keep their original
/// storage, from which Flang's alias analysis learns which array statements need no temporary.
void bindRegionVariables(Unit &unit);

/// The operations that are known to run on devices: those of compute constructs and of device
/// routines.
std::vector<mlir::Operation *> deviceOperations(Unit &unit);
/// Puts device code in the forms that Flang's passes inline and the middle end analyses.
void prepareDeviceCode(Unit &unit);
/// Makes an assignment to an allocatable use the memory that it has.
void dropReallocation(hlfir::AssignOp assignment);
/// Turns the assignments that those passes left in device code into loops.
void inlineAssignments(Unit &unit);
/// Moves each thread's small temporaries from the heap to the stack.
void stackTemporaries(Unit &unit);

} // namespace gangway::fortran
