#include "frontend/fortran/ir/Unit.h"

#include "frontend/fortran/ir/Types.h"
#include "support/FileNames.h"

#include <flang/Optimizer/Support/InternalNames.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

using namespace mlir;

namespace gangway::fortran {
namespace {

constexpr StringRef placeholderPrefix = "__gangway_directive.";

} // namespace

fir::FirOpBuilder Marker::builder() const { return builderBefore(call); }

void Marker::erase() {
  for (Marker *end : ends)
    if (end->call)
      std::exchange(end->call, nullptr).erase();
  std::exchange(call, nullptr).erase();
}

Operand Marker::add(Value value) {
  fir::FirOpBuilder before = builder();
  const mlir::Location loc = call.getLoc();
  if (isa<fir::LogicalType>(value.getType()))
    value = before.createConvert(loc, before.getI1Type(), value);
  const Type type = fir::isa_ref_type(value.getType()) ? addressType(before) : before.getI64Type();
  call.getArgsMutable().append(before.createConvertWithVolatileCast(loc, type, value));
  callee.setType(before.getFunctionType(call.getOperandTypes(), call.getResultTypes()));
  return Operand{static_cast<int>(call.getNumOperands()) - 1};
}

Body bodyOf(const Marker &marker) {
  Body body;
  Operation *begin = marker.call;
  const auto isEnd = [&](Operation *op) {
    return llvm::any_of(marker.ends, [&](const Marker *end) { return end->call == op; });
  };
  SmallVector<Operation *> starts{begin->getNextNode()};
  llvm::DenseSet<Block *> seen;
  while (!starts.empty()) {
    for (Operation *op = starts.pop_back_val(); op && !isEnd(op); op = op->getNextNode()) {
      if (op == begin || isa<func::ReturnOp>(op)) {
        body.leftEarly = true;
        break;
      }
      op->walk<WalkOrder::PreOrder>([&](Operation *nested) { body.operations.push_back(nested); });
      for (Block *next : op->getSuccessors())
        if (seen.insert(next).second)
          starts.push_back(&next->front());
    }
  }
  body.members.insert_range(body.operations);
  return body;
}

Unit::Unit(std::string inputName, const Options &options, Diagnostics &diagnostics)
    : options(options), diagnostics(diagnostics), inputName(std::move(inputName)) {
  llvm::SmallString<256> path(this->inputName);
  if (!llvm::sys::fs::make_absolute(path))
    llvm::sys::path::remove_dots(path);
  inputPath = path.str();
}

Marker &Unit::emit(fir::FirOpBuilder &builder, mlir::Location loc, Directive::Kind kind) {
  const unsigned id = markers.size();
  Marker &marker = markers.emplace_back();
  marker.callee = builder.createFunction(loc, (placeholderPrefix + Twine(id)).str(),
                                         builder.getFunctionType({}, addressType(builder)));
  marker.call = fir::CallOp::create(builder, loc, marker.callee, ValueRange{});
  marker.directive.kind = kind;
  marker.directive.id = id;
  marker.directive.language = Language::Fortran;
  marker.directive.location = locate(loc);
  marker.directive.function = routineNameOf(marker.call);
  return marker;
}

Marker &Unit::emitEnd(fir::FirOpBuilder &builder, mlir::Location loc, Marker &begin) {
  Marker &end = *begin.ends.emplace_back(&emit(builder, loc, Directive::Kind::End));
  end.directive.id = begin.directive.id;
  return end;
}

Marker *Unit::markerNamed(StringRef name) {
  size_t index = 0;
  if (!name.consume_front(placeholderPrefix) || name.getAsInteger(10, index))
    return nullptr;
  return &markers.at(index);
}

Marker *Unit::markerOf(Operation *operation) {
  auto call = dyn_cast_or_null<fir::CallOp>(operation);
  return call ? markerNamed(calleeOf(call)) : nullptr;
}

std::vector<Marker *> Unit::findMarkers() {
  for (Marker &marker : markers)
    marker.call = nullptr;
  module.walk([&](fir::CallOp call) {
    if (Marker *marker = markerOf(call))
      marker->call = call;
  });
  std::vector<Marker *> found;
  for (Marker &marker : markers)
    if (marker.call)
      found.push_back(&marker);
  return found;
}

Location Unit::locate(mlir::Location loc) const {
  const auto place = loc->findInstanceOf<FileLineColLoc>();
  if (!place)
    return {inputName, 0};
  const std::string file = place.getFilename().str();
  return {file == inputPath ? inputName : nameOfIncluded(file), place.getLine()};
}

std::string Unit::linkName(StringRef symbol) const {
  const auto parts = fir::NameUniquer::deconstruct(symbol);
  if (!fir::NameUniquer::isExternalFacingUniquedName(parts))
    return symbol.str();
  return parts.second.name + (underscoring ? "_" : "");
}

std::string routineNameOf(Operation *operation) {
  auto function = operation->getParentOfType<func::FuncOp>();
  const auto programName = function->getAttrOfType<StringAttr>(fir::getSymbolAttrName());
  if (programName)
    return programName.getValue().lower();
  return function.getName() == fir::NameUniquer::doProgramEntry() ? "main"
                                                                  : plainName(function.getName());
}

std::string plainName(StringRef symbol) {
  return fir::NameUniquer::deconstruct(symbol).second.name;
}

} // namespace gangway::fortran
