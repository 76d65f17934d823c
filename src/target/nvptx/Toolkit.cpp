#include "target/nvptx/Toolkit.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/DynamicLibrary.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Program.h>

using namespace llvm;

namespace gangway {

std::optional<Toolkit> findToolkit(StringRef prefix) {
  SmallVector<std::string> folders;
  if (const std::optional<std::string> home = sys::Process::GetEnv("CUDA_HOME"))
    folders.push_back(*home);
  SmallString<0> real;
  if (const ErrorOr<std::string> nvcc = sys::findProgramByName("nvcc");
      nvcc && !sys::fs::real_path(*nvcc, real))
    folders.push_back(sys::path::parent_path(sys::path::parent_path(real)).str());
  folders.emplace_back("/usr/local/cuda");
  folders.push_back((prefix + "/lib/gangway/cuda").str());
  for (const std::string &folder : folders) {
    Toolkit toolkit{folder + "/bin/ptxas", folder + "/nvvm/libdevice/libdevice.10.bc",
                    folder + "/lib64"};
    if (sys::fs::can_execute(toolkit.ptxas) && sys::fs::exists(toolkit.libdevice))
      return toolkit;
  }
  return std::nullopt;
}

std::vector<unsigned> presentCapabilities() {
  sys::DynamicLibrary driver = sys::DynamicLibrary::getPermanentLibrary("libcuda.so.1");
  if (!driver.isValid())
    return {};
  const auto succeeds = [&](const char *name, auto... arguments) {
    auto *function =
        reinterpret_cast<int (*)(decltype(arguments)...)>(driver.getAddressOfSymbol(name));
    return function && function(arguments...) == 0;
  };
  constexpr int majorAttribute = 75;
  constexpr int minorAttribute = 76;
  int count = 0;
  if (!succeeds("cuInit", 0U) || !succeeds("cuDeviceGetCount", &count))
    return {};
  std::vector<unsigned> capabilities;
  for (int number = 0, card = 0, major = 0, minor = 0; number < count; ++number)
    if (succeeds("cuDeviceGet", &card, number) &&
        succeeds("cuDeviceGetAttribute", &major, majorAttribute, card) &&
        succeeds("cuDeviceGetAttribute", &minor, minorAttribute, card))
      capabilities.push_back((major * 10) + minor);
  sort(capabilities);
  capabilities.erase(unique(capabilities), capabilities.end());
  return capabilities;
}

} // namespace gangway
