#include "kernel/KernelRecord.h"

#include "abi/gangway_abi.h"
#include "target/Records.h"

#include <llvm/Support/xxhash.h>

using namespace llvm;

namespace gangway {

Constant *kernelRecord(Module &module, Constant *site, std::uint64_t id,
                       std::uint64_t parameterBytes, Function *run) {
  Constant *null = ConstantPointerNull::get(PointerType::getUnqual(module.getContext()));
  GlobalVariable *image =
      module.getOrInsertGlobal(GW_IMAGE_SYMBOL, Type::getInt8Ty(module.getContext()));
  image->setVisibility(GlobalValue::HiddenVisibility);
  Constant *fields =
      ConstantStruct::getAnon({site, image, int64Constant(module, id),
                               int64Constant(module, parameterBytes), run ? run : null, null});
  return new GlobalVariable(module, fields->getType(), false, GlobalValue::PrivateLinkage, fields,
                            "gw.kernel");
}

std::uint64_t kernelId(std::uint64_t unitId, StringRef symbol) {
  return xxh3_64bits((Twine(unitId) + ":" + symbol).str());
}

} // namespace gangway
