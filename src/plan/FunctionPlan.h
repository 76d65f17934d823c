// What one host function will do, as a list of steps that knows the control flow between them.
//
// Every directive is a chain from Begin to Wait, and the user's own code lies between the chains:
//
//     Host -> Begin -> Map -> Launch -> Unmap -> Wait -> Host -> ...
//
// Nothing has been emitted yet, so a pass that moves waits or joins regions changes only this list.
#pragma once

#include "plan/RegionPlan.h"

#include <list>

namespace gangway {

struct Step {
  enum class Kind : std::uint8_t {
    Host,   ///< The user's code from `position` to `last`, within one block.
    Begin,  ///< Chooses the device and the queue, and waits as a `wait` clause says.
    Resume, ///< At the end of a data region, takes up what its Begin chose.
    /// Goes on to `next[1]` if the region's scalars have a second name, and else to `next[0]`.
    TestAliases,
    Map,
    Launch, ///< All the kernels of the region, as its Plan orders them.
    Unmap,
    Transfer,     ///< `enter data`, `exit data` or `update`.
    Wait,         ///< Ends the chain. Unless that is asynchronous, the host waits for its work.
    SelectDevice, ///< `init`, `shutdown` or `set`, which is a chain by itself.
  };
  Kind kind = Kind::Host;
  llvm::Instruction *position = nullptr;
  llvm::Instruction *last = nullptr;
  /// A chain's steps have one of these two.
  const RegionPlan *region = nullptr;
  const DataDirective *directive = nullptr;
  std::vector<Step *> next{};

  /// Of Wait, and of its Begin: the wait may be left until the host could tell.
  bool isDeferred = false;
  /// Of Wait in an asynchronous region: the start of its kernels may be left as long.
  bool startsLate = false;
};

struct FunctionPlan {
  llvm::Function *function = nullptr;
  std::list<RegionPlan> regions;
  std::vector<DataDirective> directives;
  /// Each comes after those that dominate it, and the steps of a chain stand together.
  std::list<Step> steps;
};

/// Fills in the steps, once the regions are planned and the other directives are resolved.
void listSteps(FunctionPlan &plan);

} // namespace gangway
