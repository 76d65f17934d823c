// What the host function does with a construct's scalars.
#pragma once

#include "nest/Region.h"

namespace gangway {

struct ScalarUse {
  Liveness liveness = Liveness::Unknown;
  bool mayBePresent = true; ///< Something may have given it a copy on the device.
  bool mayBePointedTo = true;
  bool isConfined = false; ///< Nothing outside the construct reads it.
  /// A `restrict` pointer from which no other is derived, so that nothing else reaches its data.
  bool isOnlyWay = false;
};

/// Whether `user` is a marker that gives its operands no second name.
bool onlyMarks(const llvm::User &user);

/// Whether a data clause of the directive names the variable at `address`.
bool mapsAddress(const Marker &marker, const llvm::Value *address);

/// `markers` are all that the function still has. None of them may have been lowered.
ScalarUse scalarUseOf(const Marker &construct, const Blocks &body, const Variable &variable,
                      llvm::ArrayRef<Marker> markers);

} // namespace gangway
