// What the host function does with a construct's scalars.
#pragma once

#include "nest/Region.h"

namespace gangway {

struct ScalarUse {
  Liveness liveness = Liveness::Unknown;
  bool mayBePresent = true; ///< Something may have given it a copy on the device.
  bool mayBePointedTo = true;
  bool isConfined = false; ///< Nothing outside the construct reads it.
};

/// `markers` are all that the function still has. None of them may have been lowered.
ScalarUse scalarUseOf(const Marker &construct, const Blocks &body, const Variable &variable,
                      llvm::ArrayRef<Marker> markers);

/// Whether only loads and stores of its whole value reach `variable`, and no clause maps it.
bool isPlainLocal(const llvm::AllocaInst &variable, llvm::ArrayRef<Marker> markers);

} // namespace gangway
