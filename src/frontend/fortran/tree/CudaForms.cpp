#include "frontend/fortran/tree/CudaForms.h"

#include "frontend/fortran/ir/Cuda.h"
#include "frontend/fortran/tree/Extensions.h"

#include <flang/Parser/parse-tree-visitor.h>

namespace gangway::fortran {
namespace {

using namespace Fortran::parser;
using Fortran::common::CUDADataAttr;
using Fortran::common::Indirection;

constexpr std::array needless{
    // The device link reports what a device cannot run.
    "Statement may not appear in device code",
    "Statement may not appear in cuf kernel code",
    "I/O statement might not be supported on device",
    "may not be associated in a device subprogram",
    "may not be an internal procedure of CUDA device subprogram",
    "A device subprogram may not be an internal subprogram",
    "Device subprogram '", // It calls itself.
    // CudaCalls.cpp checks a launch with no interface.
    "chevrons may not be used unless calling a kernel",
    "in host code may not have ATTRIBUTES(DEVICE) unless allocatable",
    "with ATTRIBUTES(MANAGED) must also be allocatable, automatic",
    "with ATTRIBUTES(PINNED) may not be a pointer",
    // c_f_pointer onto a device allocatable. Flang refuses any other allocatable by another
    // message.
    "POINTER dummy argument 'fptr=' must also be POINTER",
};
/// ir/CudaDevice.cpp and CudaCalls.cpp then report the host variables that are not on the heap.
constexpr std::array needlessIfManaged{
    "is not definable in a device subprogram", "cannot be present in device context",
    "has ATTRIBUTES(DEVICE) but its associated actual argument has no CUDA data attribute",
    "has ATTRIBUTES(MANAGED) but its associated actual argument has no CUDA data attribute"};
bool allocatablesAreManaged = false;

CharBlock textOf(std::string_view lasting) { return {lasting.data(), lasting.size()}; }

struct Rewriter : Visitor {
  using Visitor::Post;
  using Visitor::Pre;

  /// Cards have one cache for textures and all other data.
  static void Post(CUDADataAttr &attribute) {
    if (attribute == CUDADataAttr::Texture)
      attribute = CUDADataAttr::Device;
  }

  /// Inside an OpenACC construct, a `!$cuf kernel` loop may use the arrays that it has mapped.
  bool Pre(OpenACCBlockConstruct & /*construct*/) { return ++accDepth != 0; }
  void Post(OpenACCBlockConstruct & /*construct*/) { --accDepth; }
  void Post(Statement<ActionStmt> &statement) {
    if (accDepth != 0)
      dropMessagesAt(statement.source, "cannot be present in device context");
  }
  int accDepth = 0;

  /// See notAStream.
  static void Post(Call &call) {
    auto &[procedure, arguments] = call.t;
    const auto *name = std::get_if<Name>(&procedure.u);
    if (!name || arguments.size() < 2 ||
        !llvm::is_contained({"sum", "product", "maxval", "minval", "maxloc", "minloc"},
                            name->ToString()))
      return;
    auto &[keyword, argument] = arguments.back().t;
    auto *stream = std::get_if<Indirection<Expr>>(&argument.u);
    if (!keyword || keyword->v.source != "stream" || !stream)
      return;
    const CharBlock place = stream->value().source;
    Expr other{LiteralConstant{IntLiteralConstant{
        textOf(notAStream), std::optional<KindParam>(KindParam{std::uint64_t{8}})}}};
    other.source = place;
    Expr mask{Expr::NE{std::move(stream->value()), std::move(other)}};
    mask.source = place;
    stream->value() = std::move(mask);
    keyword->v.source = textOf("mask");
  }
};

struct UseFinder : Visitor {
  using Visitor::Post;
  using Visitor::Pre;
  static bool Pre(const ExecutionPart & /*part*/) { return false; }
  void Post(const UseStmt &statement) { found |= statement.moduleName.source == "cublas"; }
  bool found = false;
};

} // namespace

bool needsDeviceGenerics(const Program &program) {
  UseFinder finder;
  Walk(program, finder);
  return finder.found;
}

void acceptCudaForms(Program &program, bool managedHeap) {
  allocatablesAreManaged = managedHeap;
  Rewriter rewriter;
  Walk(program, rewriter);
}

bool isNeedlessForCuda(const Message &message) {
  std::string text = message.ToString();
  for (Message::Reference note = message.attachment(); note; note = note->attachment())
    text += note->ToString();
  const auto says = [&](const char *part) { return llvm::StringRef(text).contains(part); };
  return llvm::any_of(needless, says) ||
         (allocatablesAreManaged && llvm::any_of(needlessIfManaged, says));
}

} // namespace gangway::fortran
