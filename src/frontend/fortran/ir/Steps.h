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

/// Adds the clauses of frontend/openmp/Defaults.h.
void applyDefaults(Unit &unit);
/// Carries out Flang's operations for `declare mapper`, and erases them.
void applyMappers(Unit &unit);
void adaptLibraryCalls(Unit &unit);
/// Adds the checks of -Mbounds; see markers/Check.h.
void checkSubscripts(Unit &unit);
/// Reports branches into or out of a construct.
void checkBranches(Unit &unit);
/// Reports loops and calls above the level of parallelism that is left to them.
void checkLevels(Unit &unit);
/// Drops `private` for a scalar that is only read, such as the index of an enclosing loop, whose
/// copy would have no value.
void settlePrivates(Unit &unit);
/// Gives the allocatable components of each private copy the shapes of the original's, and frees
/// them.
void copyPrivateObjects(Unit &unit);
/// Replaces each pair of markers around an atomic statement by markers on its accesses.
void markAtomics(Unit &unit);
/// Makes a compute construct copy each common block that both it and its callees use. Otherwise
/// it would put single members on the device, and the callees need them all.
void copySharedCommonBlocks(Unit &unit);
/// Lists the variables that each region uses, and gives the region its own declarations of them.
void isolateRegions(Unit &unit);
/// In FIR, makes those declarations use the listed addresses. Until then they keep their original
/// storage, from which Flang's alias analysis learns which array statements need no temporary.
void bindRegionVariables(Unit &unit);

/// Emits the directive that gives a variable under `declare create` its device copy, once it is
/// `allocated`, or that ends the copy before it is deallocated.
Marker &followAllocation(Unit &unit, fir::FirOpBuilder &builder, mlir::Location loc,
                         hlfir::DeclareOp variable, bool allocated);
/// Does so around assignments and MOVE_ALLOC.
void followLifetimes(Unit &unit);
/// Notes where each variable of a BLOCK begins, in a target region that starts threads. Those that
/// begin before the threads are shared by them.
void noteBlockVariables(Unit &unit);
inline constexpr llvm::StringLiteral blockVariableNote = "gw.block_variable";
/// Flang's library frees what a variable owns before it has read a value that lies there.
void copyOwnedValues(Unit &unit);
/// Warns of each local scalar that is read and never set, and makes it zero.
void settleUnsetScalars(Unit &unit);
/// Leaves out the runs of zeros in a static array that is partly initialised. Flang would make an
/// operation of each of their elements.
void dropInitialZeros(Unit &unit);
/// Host code's automatic arrays may be larger than the stack.
void moveAutomaticArraysToHeap(Unit &unit);

/// The operations that are known to run on devices: those of compute constructs and of device
/// routines.
std::vector<mlir::Operation *> deviceOperations(Unit &unit);
/// `operations`, and those of the procedures of this file that they call.
std::vector<mlir::Operation *> withCallees(Unit &unit,
                                           llvm::ArrayRef<mlir::Operation *> operations);
/// The device operations, with their callees.
std::vector<mlir::Operation *> reachableOperations(Unit &unit);
/// Those, and under OpenACC the operations of every procedure, which another file may call.
std::vector<mlir::Operation *> portableOperations(Unit &unit);
/// Lets a bare DO CONCURRENT that is device code already be no construct of its own.
void dropNestedOffloads(Unit &unit);
/// Makes variables of the allocatable and pointer components that compute constructs use.
void liftComponents(Unit &unit);
/// Makes loops that can run in parallel of the array intrinsics of device code.
void expandIntrinsics(Unit &unit);
/// These do the same for WHERE and FORALL, before expressions are inlined and afterwards.
void prepareOrderedAssignments(Unit &unit);
void lowerOrderedAssignments(Unit &unit, llvm::function_ref<void()> makeLoops);
/// Assigns and destroys the allocatable components of derived types one by one in device code,
/// which has no descriptions of types. Later passes make more such operations, so it runs again.
void expandObjects(Unit &unit);
/// Gives derived types their default values without Fortran's library.
void inlineInitialisation(Unit &unit);
/// Puts device code in the forms that Flang's passes inline and the middle end analyses.
void prepareDeviceCode(Unit &unit);
/// Whether an assignment would have to allocate its left side anew.
mlir::Value needsAllocation(hlfir::AssignOp assignment);
/// Makes an assignment to an allocatable use the memory that it has.
void dropReallocation(hlfir::AssignOp assignment);
/// Turns the assignments that those passes left in device code into loops.
void inlineAssignments(Unit &unit);
/// Does the same for derived types, which Flang leaves to its library if they are nested.
void copyPlainRecords(Unit &unit);
/// In FIR, makes the copies of small records loads and stores, which know their alignment.
void alignCopies(Unit &unit);
/// Moves each thread's small temporaries from the heap to the stack.
void stackTemporaries(Unit &unit);

} // namespace gangway::fortran
