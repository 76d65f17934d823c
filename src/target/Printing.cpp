#include "target/Printing.h"

#include "abi/gangway_simt.h"
#include "target/Reach.h"
#include "target/Records.h"

#include <array>

using namespace llvm;

namespace gangway {
namespace {

constexpr int none = -1;

struct Printer {
  StringLiteral name;
  int stream;              ///< The argument that is the stream.
  int format;              ///< The one that is the format, which the values follow.
  const char *fixedFormat; ///< For one that has none, and prints its first argument.
};

constexpr std::array<Printer, 7> printers{{{"printf", none, 0, nullptr},
                                           {"__printf_chk", none, 1, nullptr},
                                           {"fprintf", 0, 1, nullptr},
                                           {"__fprintf_chk", 0, 2, nullptr},
                                           {"fputs", 1, none, "%s"},
                                           {"fputc", 1, none, "%c"},
                                           {"putc", 1, none, "%c"}}};

std::optional<gw_stream> standardStream(const Value *stream) {
  const auto *load = dyn_cast<LoadInst>(stream);
  const StringRef name = load ? load->getPointerOperand()->getName() : "";
  if (name == "stdout" || name == "stderr")
    return name == "stdout" ? GW_STANDARD_OUTPUT : GW_STANDARD_ERROR;
  return std::nullopt;
}

void lower(CallInst &call, const Printer &printer) {
  if (std::cmp_less_equal(call.arg_size(), std::max(printer.stream, printer.format)))
    return;
  const std::optional<gw_stream> stream = printer.stream == none
                                              ? GW_STANDARD_OUTPUT
                                              : standardStream(call.getArgOperand(printer.stream));
  if (!stream)
    return;
  SmallVector<Value *> values(drop_begin(call.args(), printer.format + 1));
  if (printer.fixedFormat)
    values.resize(1);
  IRBuilder<> builder(&*call.getFunction()->getEntryBlock().begin());
  Value *words = builder.CreateAlloca(ArrayType::get(builder.getInt64Ty(), values.size()));
  builder.SetInsertPoint(&call);
  for (const auto [index, value] : enumerate(values))
    builder.CreateStore(value, builder.CreateConstGEP1_64(builder.getInt64Ty(), words, index));
  Value *format = printer.fixedFormat ? textConstant(*call.getModule(), printer.fixedFormat)
                                      : call.getArgOperand(printer.format);
  Value *result = callExternal(builder, "gw_print", builder.getInt32Ty(),
                               {builder.getInt32(*stream), format, words});
  if (printer.fixedFormat && values[0]->getType()->isIntegerTy())
    result = builder.CreateAnd(values[0], UCHAR_MAX);
  replaceInstruction(call, result);
}

} // namespace

void lowerPrinting(Module &module) {
  for (const Printer &printer : printers)
    for (CallInst *call : callsTo(module, printer.name))
      lower(*call, printer);
  for (CallInst *call : callsTo(module, "fflush"))
    if (call->arg_size() == 1 && standardStream(call->getArgOperand(0)))
      replaceInstruction(*call, int64Constant(module, 0));
}

} // namespace gangway
