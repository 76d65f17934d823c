#include "frontend/fortran/flang/Lowering.h"

#include "frontend/fortran/flang/Hooks.h"
#include "frontend/fortran/ir/InitialValues.h"
#include "frontend/fortran/ir/Steps.h"
#include "frontend/fortran/ir/Types.h"
#include "frontend/fortran/tree/Clauses.h"
#include "frontend/fortran/tree/Dialect.h"
#include "markers/Requirements.h"

#include <flang/Lower/Mangler.h>
#include <flang/Optimizer/Builder/CUFCommon.h>
#include <mlir/IR/Verifier.h>

namespace gangway::fortran {
namespace {

using Flag = semantics::Symbol::Flag;

/// The state of lowerProgram, which Flang gives its callbacks no way to receive.
struct Lowering {
  Unit &unit;
  FlatDirectives directives;
  std::vector<Marker *> open; ///< The constructs that await their End.
  std::map<const FlatDirective *, Marker *> markers;
};
Lowering *lowering = nullptr;

bool isCreatedOnDevice(const semantics::Symbol &symbol) {
  return symbol.test(Flag::AccDeclare) &&
         (symbol.test(Flag::AccCreate) || symbol.test(Flag::AccCopyIn) ||
          symbol.test(Flag::AccCopyInReadOnly) || symbol.test(Flag::AccDeviceResident));
}

void recordResident(Unit &unit, const semantics::Symbol &symbol) {
  // The data of any global descriptor must be present, which is all that `link` asks.
  const bool linked = symbol.test(Flag::AccDeclare) && symbol.test(Flag::AccLink) &&
                      !semantics::IsAllocatableOrPointer(symbol);
  const bool block = symbol.has<semantics::CommonBlockDetails>();
  const bool variable = symbol.has<semantics::ObjectEntityDetails>() &&
                        !symbol.attrs().test(semantics::Attr::PARAMETER) &&
                        isDeclaredForWholeRun(symbol);
  if (isCreatedOnDevice(symbol) && symbol.has<semantics::ObjectEntityDetails>() &&
      symbol.owner().kind() != semantics::Scope::Kind::BlockConstruct &&
      semantics::IsAllocatable(symbol))
    unit.followedAllocatables.insert(lower::mangle::mangleName(symbol, false, unit.underscoring));
  if ((!linked && !isCreatedOnDevice(symbol)) || (!block && !variable))
    return;
  const semantics::Symbol *common = block ? &symbol : semantics::FindCommonBlockContaining(symbol);
  const std::string name =
      lower::mangle::mangleName(common ? *common : symbol, false, unit.underscoring);
  unit.residents[name] = linked ? Residence::Link : Residence::Resident;
  if (symbol.test(Flag::OmpDeclareTarget))
    unit.declaredTargets.insert(name);
}

void recordComponent(Unit &unit, const semantics::Symbol &symbol) {
  const auto *object = symbol.detailsIf<semantics::ObjectEntityDetails>();
  const semantics::Symbol *type =
      symbol.owner().IsDerivedType() ? symbol.owner().symbol() : nullptr;
  if (!type || !object)
    return;
  if (const auto attribute =
          cuf::getDataAttribute(unit.module.getContext(), object->cudaDataAttr()))
    unit.components[{type->name().ToString(), symbol.name().ToString()}] = attribute.getValue();
}

/// To check calls in `host_data`, Flang declares each variable again there, as device data. This
/// makes those declarations stand for the original variables.
void mergeUseDeviceSymbols(semantics::Scope &scope) {
  if (scope.kind() == semantics::Scope::Kind::OpenACCConstruct)
    for (auto &[name, symbol] : scope)
      if (const semantics::Symbol *outer = scope.parent().FindSymbol(name);
          outer && symbol->has<semantics::ObjectEntityDetails>())
        symbol->details() = semantics::HostAssocDetails(*outer);
  for (semantics::Scope &child : scope.children())
    mergeUseDeviceSymbols(child);
}

/// A region that cannot see a routine's code still knows what it leaves unchanged.
void recordIntents(Unit &unit, const semantics::Symbol &symbol) {
  const auto *procedure = symbol.detailsIf<semantics::SubprogramDetails>();
  if (!procedure || procedure->openACCRoutineInfos().empty() || semantics::IsDummy(symbol))
    return;
  auto function = unit.module.lookupSymbol<mlir::func::FuncOp>(
      lower::mangle::mangleName(symbol, false, unit.underscoring));
  if (!function || !function.isDeclaration() ||
      function.getNumArguments() != procedure->dummyArgs().size())
    return;
  for (const auto [index, dummy] : llvm::enumerate(procedure->dummyArgs()))
    if (dummy && semantics::IsIntentIn(*dummy) && !semantics::IsPointer(*dummy) &&
        !dummy->attrs().HasAny({semantics::Attr::TARGET, semantics::Attr::VALUE}) &&
        mlir::isa<fir::ReferenceType>(function.getArgumentTypes()[index]))
      function.setArgAttr(index, "llvm.readonly", mlir::UnitAttr::get(function.getContext()));
}

/// Flang notes `requires` only for a file in which it has seen a target construct itself.
void recordRequirements(Unit &unit, const semantics::Symbol &owner) {
  std::visit(
      [&](const auto &details) {
        if constexpr (std::is_base_of_v<semantics::WithOmpDeclarative,
                                        std::decay_t<decltype(details)>>)
          if (const auto *clauses = details.ompRequires();
              clauses && (clauses->test(llvm::omp::OMPC_unified_shared_memory) ||
                          clauses->test(llvm::omp::OMPC_self_maps)))
            unit.module->setAttr(unifiedMemoryFlag, mlir::UnitAttr::get(unit.module.getContext()));
      },
      owner.details());
}

void recordSymbols(Unit &unit, const semantics::Scope &scope) {
  if (scope.symbol())
    recordRequirements(unit, *scope.symbol());
  for (const auto &[name, symbol] : scope) {
    recordResident(unit, *symbol);
    recordComponent(unit, *symbol);
    recordIntents(unit, *symbol);
  }
  if (const auto *type =
          scope.symbol() ? scope.symbol()->detailsIf<semantics::DerivedTypeDetails>() : nullptr;
      type && (!type->finals().empty() ||
               scope.find(semantics::SourceName("assignment(=)", 13)) != scope.end()))
    unit.typesWithHooks.insert(scope.symbol()->name().ToString());
  for (const auto &[name, block] : scope.commonBlocks())
    recordResident(unit, *block);
  for (const semantics::Scope &child : scope.children())
    recordSymbols(unit, child);
}

void readRoutine(lower::AbstractConverter &converter,
                 const semantics::OpenACCRoutineDeviceTypeInfo &info, Routine &routine) {
  if (info.isSeq())
    routine.level = Level::Seq;
  if (info.isVector())
    routine.level = Level::Vector;
  if (info.isWorker())
    routine.level = Level::Worker;
  if (info.isGang() || info.gangDim() != 0) {
    routine.level = Level::Gang;
    routine.gangDimension = std::max(info.gangDim(), 1U);
  }
  if (const auto *bind = info.bindName()) {
    const auto *text = std::get_if<std::string>(bind);
    routine.bind =
        text ? *text
             : lowering->unit.linkName(converter.mangleName(std::get<semantics::SymbolRef>(*bind)));
  }
}

/// Makes the device copy of an allocatable under `declare create` follow the host's.
void followStatement(lower::AbstractConverter &converter, fir::FirOpBuilder &builder,
                     const semantics::Symbol &symbol, bool allocated) {
  hlfir::DeclareOp root = declarationOf(converter, symbol);
  if (root && isCreatedOnDevice(symbol.GetUltimate()) &&
      hlfir::Entity(root.getBase()).isMutableBox())
    followAllocation(lowering->unit, builder, converter.getCurrentLocation(), root, allocated);
}

} // namespace

void lowerProgram(Unit &unit, lower::LoweringBridge &bridge, parser::Program &program) {
  Lowering state{unit, flattenConstructs(program, unit.options.offloadsConcurrent), {}, {}};
  lowering = &state;
  unit.module = bridge.getModule();
  mergeUseDeviceSymbols(bridge.getSemanticsContext().globalScope());
  bridge.lower(program, bridge.getSemanticsContext());
  lowering = nullptr;
  recordSymbols(unit, bridge.getSemanticsContext().globalScope());
}

mlir::Value hooks::lowerConstruct(lower::AbstractConverter &converter,
                                  semantics::SemanticsContext &context,
                                  lower::pft::Evaluation & /*evaluation*/,
                                  const parser::OpenACCConstruct &construct,
                                  lower::SymMap & /*symbols*/) {
  noteFired(Tie::lowerConstruct);
  const FlatDirective &directive = lowering->directives.byConstruct.at(&construct);
  if (directive.kind == Directive::Kind::End) {
    lowering->unit.emitEnd(converter.getFirOpBuilder(), converter.genLocation(directive.source),
                           directive.leaves ? *lowering->markers.at(directive.leaves)
                                            : *lowering->open.back());
    if (!directive.leaves)
      lowering->open.pop_back();
    return {};
  }
  Marker &marker = emitDirective(lowering->unit, converter, context, directive);
  lowering->markers[&directive] = &marker;
  if (marker.directive.hasBody() || directive.kind == Directive::Kind::Atomic)
    lowering->open.push_back(&marker);
  return {};
}

void hooks::lowerDeclare(lower::AbstractConverter &converter, semantics::SemanticsContext &context,
                         lower::StatementContext &atExit,
                         const parser::OpenACCDeclarativeConstruct &construct) {
  noteFired(Tie::lowerDeclare);
  const auto *declare = std::get_if<parser::OpenACCStandaloneDeclarativeConstruct>(&construct.u);
  if (!declare || !converter.getCurrentFunctionUnit())
    return;
  FlatDirective directive;
  directive.kind = Directive::Kind::Data;
  directive.source = declare->source;
  directive.clauses = &std::get<parser::AccClauseList>(declare->t);
  directive.declares = true;
  Marker &marker = emitDirective(lowering->unit, converter, context, directive);
  // A routine holds no compute construct that could use the data.
  const llvm::StringRef function = converter.getFirOpBuilder().getFunction().getName();
  if (marker.directive.clauses.empty() || lowering->unit.routines.count(function.str()) != 0) {
    marker.call.erase();
    return;
  }
  atExit.attachCleanup([&converter, &marker] {
    lowering->unit.emitEnd(converter.getFirOpBuilder(), converter.getCurrentLocation(), marker);
  });
}

void hooks::lowerRoutine(lower::AbstractConverter &converter, mlir::ModuleOp /*module*/,
                         mlir::func::FuncOp function,
                         const std::vector<semantics::OpenACCRoutineInfo> &directives) {
  noteFired(Tie::lowerRoutine);
  using Fortran::common::OpenACCDeviceType;
  for (const semantics::OpenACCRoutineInfo &info : directives) {
    Routine &routine = lowering->unit.routines[function.getName().str()];
    routine.noHost |= info.isNohost();
    readRoutine(converter, info, routine);
    for (const auto type : {OpenACCDeviceType::Star, deviceTypeOf(lowering->unit)})
      for (const semantics::OpenACCRoutineDeviceTypeInfo &specific : info.deviceTypeInfos())
        if (specific.dType() == type)
          readRoutine(converter, specific, routine);
  }
}

/// Flang stops at many a `declare reduction`, and only the host's directives need its combiner.
void hooks::lowerOpenMpDeclaration(lower::AbstractConverter &converter, lower::SymMap &symbols,
                                   semantics::SemanticsContext &context,
                                   lower::pft::Evaluation &evaluation,
                                   const parser::OpenMPDeclarativeConstruct &construct) {
  noteFired(Tie::lowerOpenMpDeclaration);
  const auto *reduction = std::get_if<parser::OpenMPDeclareReductionConstruct>(&construct.u);
  if (!reduction || dialect.hostReductions.count(
                        llvm::StringRef(reduction->source.begin(), reduction->source.size())
                            .split('(')
                            .second.split(':')
                            .first.trim()
                            .str()))
    original::lowerOpenMpDeclaration(converter, symbols, context, evaluation, construct);
}

void hooks::afterAllocate(lower::AbstractConverter &converter, fir::FirOpBuilder &builder,
                          const semantics::Symbol &symbol) {
  noteFired(Tie::afterAllocate);
  followStatement(converter, builder, symbol, true);
}

void hooks::beforeDeallocate(lower::AbstractConverter &converter, fir::FirOpBuilder & /*builder*/,
                             mlir::Value firstResult, const semantics::Symbol &symbol) {
  noteFired(Tie::beforeDeallocate);
  fir::FirOpBuilder before = builderBefore(firstResult.getDefiningOp());
  followStatement(converter, before, symbol, false);
}

/// Nothing is left to do: detaching has already given the device's descriptor the host's bytes.
void hooks::afterDeallocate(lower::AbstractConverter & /*converter*/,
                            fir::FirOpBuilder & /*builder*/, const semantics::Symbol & /*symbol*/) {
  noteFired(Tie::afterDeallocate);
}

/// Only Flang's lowering of assignments passes the second argument, from a feature that
/// tree/Main.cpp turns on. Flang then takes every assignment for device code, and so leaves the
/// transfers to ir/CudaTransfers.cpp.
bool hooks::isDeviceContext(mlir::Region &region, bool isDoConcurrentOffloadEnabled) {
  noteFired(Tie::isDeviceContext);
  auto function = region.getParentOfType<mlir::func::FuncOp>();
  const auto kind =
      function ? function->getAttrOfType<cuf::ProcAttributeAttr>(cuf::getProcAttrName()) : nullptr;
  return isDoConcurrentOffloadEnabled || (kind && kind.getValue() != cuf::ProcAttribute::Host);
}

/// Runs any list of passes, ours or Flang's, and verifies the module once. To verify it after each
/// pass would take as long as the passes do.
mlir::LogicalResult hooks::runPasses(mlir::PassManager *passes, mlir::Operation *module) {
  noteFired(Tie::runPasses);
  passes->enableVerifier(false);
  return mlir::failed(original::runPasses(passes, module)) ? mlir::failure() : mlir::verify(module);
}

std::unique_ptr<llvm::Module> hooks::translate(mlir::Operation *module, llvm::LLVMContext &context,
                                               llvm::StringRef name, bool skipsChecks) {
  noteFired(Tie::translate);
  gatherInitialElements(module);
  return original::translate(module, context, name, skipsChecks);
}

} // namespace gangway::fortran
