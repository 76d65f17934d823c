// Weak stand-ins that keep the driver linking until src/target defines these.
#include "target/DeviceLink.h"

namespace gangway {

__attribute__((weak)) std::optional<Toolkit> findToolkit(llvm::StringRef /*prefix*/) { return {}; }

__attribute__((weak)) bool linkDeviceCode(const DeviceLinkOptions & /*options*/,
                                          Diagnostics &diagnostics) {
  diagnostics.unsupported({}, "the device link");
  return false;
}

} // namespace gangway
