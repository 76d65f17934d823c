// gw_simt_multiply, as the instructions of the tensor cores that each level of PTX has.
#include "target/Passes.h"
#include "target/Reach.h"
#include "target/Records.h"
#include "target/nvptx/Steps.h"

#include <llvm/IR/InlineAsm.h>

using namespace llvm;

namespace gangway::nvptx {
namespace {

/// Takes and returns the sums in registers. It stays a call while all levels share the code.
constexpr StringLiteral placeholder = "gw_multiply";
constexpr unsigned sumCount = 4;

constexpr StringLiteral constraints = "=d,=d,=d,=d,0,1,2,3,d,d,d,d,d,d";
constexpr StringLiteral inOnePiece = "mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 "
                                     "{$0,$1,$2,$3}, {$8,$9,$10,$11}, {$12,$13}, {$0,$1,$2,$3};";
constexpr StringLiteral inQuarters =
    "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {$0,$1}, {$8}, {$12}, {$0,$1};\n\t"
    "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {$2,$3}, {$9}, {$12}, {$2,$3};\n\t"
    "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {$0,$1}, {$10}, {$13}, {$0,$1};\n\t"
    "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {$2,$3}, {$11}, {$13}, {$2,$3};";

} // namespace

void prepareProducts(Module &module) {
  for (CallInst *call : callsTo(module, "gw_simt_can_multiply")) {
    call->setDoesNotAccessMemory();
    call->addFnAttr(Attribute::WillReturn);
  }
  for (CallInst *call : callsTo(module, "gw_simt_multiply")) {
    IRBuilder<> builder(call);
    Type *type = builder.getDoubleTy();
    const auto sumAt = [&](unsigned index) {
      return builder.CreateConstGEP1_32(type, call->getArgOperand(0), index);
    };
    SmallVector<Value *> arguments;
    for (unsigned index = 0; index < sumCount; ++index)
      arguments.push_back(builder.CreateLoad(type, sumAt(index)));
    append_range(arguments, drop_begin(call->args()));
    CallInst *sums =
        callExternal(builder, placeholder, StructType::get(type, type, type, type), arguments);
    sums->setConvergent();
    sums->setDoesNotAccessMemory();
    for (unsigned index = 0; index < sumCount; ++index)
      builder.CreateStore(builder.CreateExtractValue(sums, index), sumAt(index));
    call->eraseFromParent();
  }
}

bool hasProducts(const Module &module) { return module.getFunction(placeholder) != nullptr; }

void lowerProducts(Module &module, unsigned level) {
  if (!hasProducts(module))
    return;
  for (CallInst *call : callsTo(module, "gw_simt_can_multiply"))
    replaceInstruction(*call, ConstantInt::get(call->getType(), level >= 80));
  for (CallInst *call : callsTo(module, placeholder))
    call->setCalledOperand(InlineAsm::get(call->getFunctionType(),
                                          level >= wideProductLevel ? inOnePiece : inQuarters,
                                          constraints, false));
  runPipeline(module, "function(sccp,simplifycfg,adce)", nullptr);
}

} // namespace gangway::nvptx
