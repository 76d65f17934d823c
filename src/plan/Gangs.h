// What a program could tell about the gangs of a `parallel` construct.
#pragma once

#include "analysis/DependenceTest.h"
#include "rewrite/Versions.h"

namespace gangway {

/// Whether something outside the gang loops leaves a trace of each gang that runs it, as an atomic
/// or a call may. A plain store does not: it is the same in every gang, or else a race.
bool hasEffectsOfEachGang(const Facts &facts);

/// Whether each gang can have a value of its own for what the gang loop `loop` carries. It cannot
/// where the value is, or ends in, a variable that the gangs share.
bool canStayInGang(const Facts &facts, const CountedLoop &loop, const Carried &carried);

/// Whether the program may count on that value, given `num_gangs`. Otherwise one gang might take
/// every iteration, so the serial meaning is one that the standard allows.
bool isGangState(const Facts &facts, const CountedLoop &loop, const Carried &carried);

/// How one gang may depend on what another stores. Gangs never wait for each other.
enum class Communication : std::uint8_t {
  None,
  /// Only iterations of the same number do, in gang loops of the same length.
  SameIteration,
  Any,
};
/// Any answer but the last rests on what is added to `tests`.
Communication communicationOf(Facts &facts, Assume assume, Tests &tests);

/// A call of a gang routine that was not inlined, or null. It runs its loops in order, so one gang
/// must make the call.
const llvm::CallBase *callOfGangRoutine(const Facts &facts);

} // namespace gangway
