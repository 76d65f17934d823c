// gw_simt_multiply, as the instructions of the tensor cores that each level of PTX has.
#include "target/Reach.h"
#include "target/Records.h"
#include "target/nvptx/Steps.h"

#include <llvm/IR/InlineAsm.h>

using namespace llvm;

namespace gangway::nvptx {
namespace {

/// Takes and returns the sums in registers. It stays a call until the code is generated.
constexpr StringLiteral placeholder = "gw_multiply";
constexpr unsigned sumCount = 4;
constexpr unsigned productLevel = 80;

constexpr StringLiteral constraints = "=d,=d,=d,=d,0,1,2,3,d,d,d,d,d,d";
constexpr StringLiteral inOnePiece = "mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 "
                                     "{$0,$1,$2,$3}, {$8,$9,$10,$11}, {$12,$13}, {$0,$1,$2,$3};";
constexpr StringLiteral inQuarters =
    "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {$0,$1}, {$8}, {$12}, {$0,$1}; "
    "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {$2,$3}, {$9}, {$12}, {$2,$3}; "
    "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {$0,$1}, {$10}, {$13}, {$0,$1}; "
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

/// The assembler drops the branch that its level does not take.
void lowerProducts(Module &module) {
  for (CallInst *call : callsTo(module, "gw_simt_can_multiply"))
    call->setCalledOperand(
        InlineAsm::get(call->getFunctionType(),
                       "mov.b32 $0, 0;" + fromLevel(productLevel, "mov.b32 $0, 1;"), "=r", false));
  for (CallInst *call : callsTo(module, placeholder))
    call->setCalledOperand(InlineAsm::get(call->getFunctionType(),
                                          fromLevel(productLevel, inQuarters) +
                                              fromLevel(wideProductLevel, inOnePiece),
                                          constraints, false));
}

} // namespace gangway::nvptx
