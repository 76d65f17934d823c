#include "machine/Machine.h"

namespace gangway {

const Machine &targetMachine() {
  static const Machine machine{nvidiaGpu, hostArchitecture()};
  return machine;
}

} // namespace gangway
