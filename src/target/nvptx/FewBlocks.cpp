// A second copy of a kernel for launches of few blocks. See GW_KERNEL_FEW_BLOCKS.
//
// ptxas spares registers so that many blocks fit on a multiprocessor, and issues loads late to do
// so. A launch that cannot fill the card only waits for those loads in turn.
#include "abi/gangway_image.h"
#include "target/DeviceFlags.h"
#include "target/nvptx/Steps.h"

#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace gangway::nvptx {
namespace {

/// ptxas issues fewer loads than this together in any case.
constexpr std::ptrdiff_t leastLoads = 16;

bool gainsFromRegisters(const Function &kernel) {
  return kernel.hasFnAttribute(mayBeSmallKey) && !kernel.hasFnAttribute(Attribute::Cold) &&
         !kernel.hasFnAttribute("nvvm.maxnreg") && !kernel.hasFnAttribute("nvvm.minctasm") &&
         any_of(kernel, [](const BasicBlock &block) {
           return count_if(block, IsaPred<LoadInst>) >= leastLoads;
         });
}

} // namespace

void addCopiesForFewBlocks(Module &module) {
  for (Function *kernel :
       to_vector(make_pointer_range(make_filter_range(module, gainsFromRegisters)))) {
    ValueToValueMapTy copies;
    Function *copy = CloneFunction(kernel, copies);
    copy->setName(kernel->getName() + GW_FEW_BLOCKS_SUFFIX);
    copy->addFnAttr("nvvm.minctasm", "1");
  }
}

} // namespace gangway::nvptx
