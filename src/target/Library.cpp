#include "target/Library.h"

#include "target/Reach.h"
#include "target/Records.h"

#include <array>

using namespace llvm;

namespace gangway {
namespace {

struct Maths {
  StringLiteral name; ///< For double.
  Intrinsic::ID intrinsic = Intrinsic::not_intrinsic;
};

// clang-format off
constexpr std::array<Maths, 59> maths{{
    {"acos", Intrinsic::acos}, {"asin", Intrinsic::asin}, {"atan", Intrinsic::atan},
    {"atan2", Intrinsic::atan2}, {"ceil", Intrinsic::ceil}, {"copysign", Intrinsic::copysign},
    {"cos", Intrinsic::cos}, {"cosh", Intrinsic::cosh}, {"exp", Intrinsic::exp},
    {"exp10", Intrinsic::exp10}, {"exp2", Intrinsic::exp2}, {"fabs", Intrinsic::fabs},
    {"floor", Intrinsic::floor}, {"fma", Intrinsic::fma}, {"fmax", Intrinsic::maxnum},
    {"fmin", Intrinsic::minnum}, {"log", Intrinsic::log}, {"log10", Intrinsic::log10},
    {"log2", Intrinsic::log2}, {"nearbyint", Intrinsic::nearbyint}, {"pow", Intrinsic::pow},
    {"rint", Intrinsic::rint}, {"round", Intrinsic::round}, {"roundeven", Intrinsic::roundeven},
    {"sin", Intrinsic::sin}, {"sinh", Intrinsic::sinh}, {"sqrt", Intrinsic::sqrt},
    {"tan", Intrinsic::tan}, {"tanh", Intrinsic::tanh}, {"trunc", Intrinsic::trunc},
    {"acosh"}, {"asinh"}, {"atanh"}, {"cbrt"}, {"erf"}, {"erfc"}, {"expm1"}, {"fdim"}, {"fmod"},
    {"frexp"}, {"hypot"}, {"ilogb"}, {"j0"}, {"j1"}, {"jn"}, {"ldexp"}, {"lgamma"}, {"log1p"},
    {"logb"}, {"modf"}, {"nextafter"}, {"remainder"}, {"remquo"}, {"scalbn"}, {"sincos"},
    {"tgamma"}, {"y0"}, {"y1"}, {"yn"}}};
// clang-format on

const Maths *findMaths(StringRef name) {
  const auto *found = find_if(maths, [&](const Maths &each) {
    return name == each.name || (name.ends_with("f") && name.drop_back() == each.name);
  });
  return found == maths.end() ? nullptr : found;
}

void lowerMaths(CallInst &call, const Maths &function) {
  const auto hasResultType = [&](const Value *each) { return each->getType() == call.getType(); };
  if (function.intrinsic && call.getType()->isFloatingPointTy() &&
      all_of(call.args(), hasResultType) &&
      Intrinsic::getType(call.getContext(), function.intrinsic, call.getType())->getNumParams() ==
          call.arg_size()) {
    const SmallVector<Value *> arguments(call.args());
    replaceInstruction(call, IRBuilder<>(&call).CreateIntrinsic(function.intrinsic, call.getType(),
                                                                arguments, &call));
  } else if (none_of(call.args(), [](const Value *v) { return v->getType()->isPointerTy(); })) {
    call.setDoesNotAccessMemory();
    call.addFnAttr(Attribute::WillReturn);
  }
}

/// Only the device library still calls printf, for the message that ends a kernel.
void lowerMessages(Module &module) {
  for (CallInst *call : callsTo(module, "printf")) {
    const SmallVector<Value *> values(drop_begin(call->args()));
    const SmallVector<Type *> types(map_range(values, [](Value *v) { return v->getType(); }));
    StructType *packed = StructType::get(call->getContext(), types);
    IRBuilder<> builder(&*call->getFunction()->getEntryBlock().begin());
    AllocaInst *buffer = builder.CreateAlloca(packed);
    buffer->setAlignment(Align(8));
    builder.SetInsertPoint(call);
    for (const auto [index, value] : enumerate(values))
      builder.CreateStore(value, builder.CreateStructGEP(packed, buffer, index));
    replaceInstruction(*call, callExternal(builder, packedPrintName, builder.getInt32Ty(),
                                           {call->getArgOperand(0), buffer}));
  }
}

void lowerRounding(Module &module, StringRef name, Intrinsic::ID rounding) {
  for (const std::string &spelling :
       {"l" + name.str(), "ll" + name.str(), "l" + name.str() + "f", "ll" + name.str() + "f"})
    for (CallInst *call : callsTo(module, spelling)) {
      IRBuilder<> builder(call);
      replaceInstruction(*call, builder.CreateFPToSI(
                                    builder.CreateUnaryIntrinsic(rounding, call->getArgOperand(0)),
                                    call->getType()));
    }
}

} // namespace

bool isMaths(StringRef name) { return findMaths(name) != nullptr; }

bool isSynchronising(StringRef name) {
  return name.consume_front("gw_simt_") &&
         is_contained({"barrier", "barrier_count", "fence", "warp_barrier", "shuffle", "ballot",
                       "active_mask", "grid_barrier", "cluster_barrier"},
                      name);
}

bool isProvided(StringRef name) {
  return isMaths(name) || isSynchronising(name) || name == packedPrintName ||
         is_contained({"gw_simt_thread_index",
                       "gw_simt_block_index",
                       "gw_simt_block_size",
                       "gw_simt_grid_size",
                       "gw_simt_dynamic_shared",
                       "gw_simt_opaque",
                       "gw_simt_copy_async",
                       "gw_simt_copy_commit",
                       "gw_simt_copy_wait",
                       "gw_simt_can_multiply",
                       "gw_simt_multiply",
                       "gw_simt_output",
                       "gw_simt_write",
                       "gw_simt_cluster_rank",
                       "gw_simt_cluster_size",
                       "gw_simt_cluster_shared",
                       "gw_simt_rounded_float",
                       "gw_simt_rounded_double",
                       "gw_simt_cycles",
                       "gw_simt_nanoseconds",
                       "gw_simt_keep",
                       "malloc",
                       "free",
                       "__assert_fail"},
                      name);
}

void lowerLibraryCalls(Module &module) {
  lowerMessages(module);
  lowerRounding(module, "round", Intrinsic::round);
  lowerRounding(module, "rint", Intrinsic::rint);
  for (const StringRef name : {"abort", "exit", "_exit", "_Exit", "quick_exit"})
    for (CallInst *call : callsTo(module, name)) {
      IRBuilder<>(call).CreateIntrinsic(Intrinsic::trap, {});
      replaceInstruction(*call, int64Constant(module, 0));
    }
  for (Function &function : module)
    if (const Maths *found = findMaths(function.getName()))
      for (CallInst *call : callsTo(module, function.getName()))
        lowerMaths(*call, *found);
}

} // namespace gangway
