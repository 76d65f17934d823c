#include "frontend/fortran/tree/CudaForms.h"

#include "frontend/fortran/flang/Messages.h"
#include "frontend/fortran/ir/Cuda.h"
#include "frontend/fortran/tree/Visitor.h"

#include <set>

namespace gangway::fortran {
namespace {

using namespace Fortran::parser;
using Fortran::common::CUDADataAttr;
using Fortran::common::Indirection;

CharBlock textOf(std::string_view lasting) { return {lasting.data(), lasting.size()}; }

struct Rewriter : Visitor {
  /// Cards have one cache for textures and all other data.
  void Post(CUDADataAttr &attribute) override {
    if (attribute == CUDADataAttr::Texture)
      attribute = CUDADataAttr::Device;
  }

  /// Inside an OpenACC construct, a `!$cuf kernel` loop may use the arrays that it has mapped.
  bool Pre(OpenACCBlockConstruct & /*construct*/) override { return ++accDepth != 0; }
  void Post(OpenACCBlockConstruct & /*construct*/) override { --accDepth; }
  void Post(Statement<ActionStmt> &statement) override {
    if (accDepth != 0)
      dropMessageAt(statement.source, Tie::mappedHostArray);
  }
  int accDepth = 0;

  /// The second argument of c_f_pointer may be a device allocatable.
  void Post(CallStmt &statement) override {
    const auto &[procedure, arguments] = statement.call.t;
    const auto *name = std::get_if<Name>(&procedure.u);
    if (!name || namesOfCFPointer.count(name->source) == 0)
      return;
    for (const ActualArgSpec &argument : arguments)
      if (const auto *value = std::get_if<Indirection<Expr>>(&std::get<ActualArg>(argument.t).u))
        dropMessageAt(value->value().source, Tie::allocatableFptr);
  }
  void Post(Rename::Names &rename) override {
    if (const auto &[local, used] = rename.t; namesOfCFPointer.count(used.source) != 0)
      namesOfCFPointer.insert(local.source);
  }
  std::set<CharBlock> namesOfCFPointer{textOf("c_f_pointer")};

  /// See notAStream.
  void Post(Call &call) override {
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
  bool Pre(ExecutionPart & /*part*/) override { return false; }
  void Post(UseStmt &statement) override { found |= statement.moduleName.source == "cublas"; }
  bool found = false;
};

} // namespace

bool needsDeviceGenerics(const Program &program) {
  UseFinder finder;
  walk(program, finder);
  return finder.found;
}

void acceptCudaForms(Program &program) {
  Rewriter rewriter;
  walk(program, rewriter);
}

} // namespace gangway::fortran
