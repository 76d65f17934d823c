// The program's images as one device has them: loaded code, and the globals that kernels reach.
//
// The caller holds the context's lock.
#pragma once

#include "runtime/base/Device.h"
#include "runtime/core/LaunchShape.h"

#include <deque>
#include <map>
#include <memory>
#include <vector>

namespace gangway::runtime {

class Context;
struct Operation;

class Modules {
public:
  struct Part {
    Module module = nullptr;
    void **deviceSlots = nullptr;
    std::vector<void *> slots; ///< What `deviceSlots` holds.
  };
  struct Kernel {
    const gw_image *image = nullptr;
    Part *part = nullptr;
    const gw_image_kernel *record = nullptr;
    Function function = nullptr;
    int maxThreads = 0;
    /// The size of block last asked about, and how many of those a multiprocessor holds.
    mutable std::pair<int, int> occupancy{};
    mutable GridHistory grids{};
    /// The number of blocks that setCarveout last saw, and the percentage that it asked for.
    mutable std::pair<std::int64_t, int> carveout{};
    std::shared_ptr<const Kernel> forFewBlocks{}; ///< See GW_KERNEL_FEW_BLOCKS. It may be null.
  };

  explicit Modules(Context &context) : context(context) {}

  /// Maps the resident globals of images that are new, and unmaps those of images that are gone.
  void refresh(const gw_site *site);
  /// The gw_kernel_flag bits of all the program's kernels, as of the last refresh.
  [[nodiscard]] std::int64_t kernelFlags() const { return flags; }
  /// Loads the kernel's part at first use.
  const Kernel &find(gw_kernel &kernel, const gw_site *site);

  /// Makes the kernel's slots point at current copies of its globals.
  void bindGlobals(const Operation &operation, const Kernel &kernel);
  /// After a launch, brings back what it stored to globals that are not present.
  void collectGlobals(const Operation &operation, const Kernel &kernel);

  /// The context has freed its memory and emptied its table.
  void forgetData();

private:
  struct Image {
    const gw_image *record = nullptr;
    std::map<std::int64_t, Part> parts; ///< Those that are loaded.
    std::vector<Kernel> kernels;
    std::vector<char *> residents; ///< The host addresses of those that this image mapped.
  };
  /// The device's copy of a global that is not present.
  struct Shadow {
    char *device = nullptr;
    std::vector<char> bytes; ///< What the copy holds.
  };

  void mapResidents(Image &image, const gw_site *site);
  void unmapResidents(Image &image);
  Part load(const gw_image &image, std::int64_t part, const gw_site *site);
  char *presentCopy(const gw_image_global &global, const gw_site *site);
  char *shadowCopy(const Operation &operation, const gw_image_global &global);
  void storeForAll(const Operation &operation, void *to, const void *from, std::size_t bytes,
                   const char *name);

  Context &context;
  std::uint64_t generation = 0;
  std::int64_t flags = 0;
  std::deque<Image> loaded;
  std::map<void *, Shadow> shadows;
};

} // namespace gangway::runtime
