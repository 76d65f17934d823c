#include "frontend/fortran/ir/Types.h"

#include <flang/Optimizer/CodeGen/TypeConverter.h>
#include <mlir/IR/IRMapping.h>

using namespace mlir;

namespace gangway::fortran {
namespace {

class Layout {
public:
  explicit Layout(ModuleOp module) : layout(module), converter(module, false, false, layout) {
    converter.addConversion(
        [](fir::BoxProcType type) { return LLVM::LLVMPointerType::get(type.getContext()); });
  }

  std::uint64_t bytes(Type type) const {
    const Type stored = storedType(type);
    return llvm::alignTo(layout.getTypeSize(stored).getFixedValue(),
                         layout.getTypeABIAlignment(stored));
  }
  std::uint64_t alignment(Type type) const { return layout.getTypeABIAlignment(storedType(type)); }

private:
  Type storedType(Type type) const {
    if (auto box = dyn_cast<fir::BaseBoxType>(type))
      return converter.convertBoxTypeAsStruct(box);
    return converter.convertType(type);
  }

  DataLayout layout;
  fir::LLVMTypeConverter converter;
};

ElementType::Category categoryOf(Type type) {
  using enum ElementType::Category;
  if (isa<IntegerType>(type))
    return type.isUnsignedInteger() ? Unsigned : Signed;
  if (isa<fir::LogicalType>(type))
    return Logical;
  if (isa<FloatType>(type))
    return Real;
  return isa<ComplexType>(type) ? Complex : Other;
}

bool isSecondFormat(Type type) {
  const auto complex = dyn_cast<ComplexType>(type);
  return isa<Float128Type, BFloat16Type>(complex ? complex.getElementType() : type);
}

bool addFields(const Layout &layout, Type type, std::uint64_t offset,
               std::vector<Clause::Field> &fields) {
  if (auto array = dyn_cast<fir::SequenceType>(type)) {
    const std::uint64_t step = layout.bytes(array.getEleTy());
    for (std::uint64_t i = 0; i < array.getConstantArraySize(); ++i)
      if (!addFields(layout, array.getEleTy(), offset + (i * step), fields))
        return false;
    return true;
  }
  if (auto record = dyn_cast<fir::RecordType>(type)) {
    std::uint64_t next = 0;
    for (const auto &[name, member] : record.getTypeList()) {
      next = llvm::alignTo(next, layout.alignment(member));
      if (!addFields(layout, member, offset + next, fields))
        return false;
      next += layout.bytes(member);
    }
    return true;
  }
  if (categoryOf(type) == ElementType::Category::Other)
    return false;
  fields.push_back({offset, {categoryOf(type), layout.bytes(type), isSecondFormat(type)}});
  return true;
}

bool holdsAddresses(Type type) {
  auto record = dyn_cast<fir::RecordType>(fir::unwrapSequenceType(type));
  if (!record)
    return isa<fir::BaseBoxType>(type);
  return !fir::isa_builtin_c_devptr_type(record) &&
         (record.getName().ends_with("T__builtin_c_ptr") ||
          llvm::any_of(llvm::make_second_range(record.getTypeList()), holdsAddresses));
}

/// Only if it `follows` does it add the layouts of what allocatable components hold.
int addLayout(const Layout &layout, Type type, bool follows, std::vector<TypeLayout> &table) {
  using Kind = TypeLayout::Member::Kind;
  auto record = dyn_cast<fir::RecordType>(type);
  if (!record || fir::hasDynamicSize(record) || !holdsAddresses(record))
    return -1;
  const auto index =
      llvm::find_if(table, [&](const TypeLayout &each) { return each.name == record.getName(); }) -
      table.begin();
  if (index < std::ssize(table))
    return static_cast<int>(index);
  table.push_back({layout.bytes(record), {}, record.getName().str()});
  std::vector<TypeLayout::Member> members;
  if (fir::isa_builtin_cptr_type(record))
    members.push_back({.bytes = sizeof(void *)});
  std::uint64_t next = 0;
  for (const auto &[name, part] : record.getTypeList()) {
    const std::uint64_t offset =
        llvm::alignTo(next, record.isPacked() ? 1 : layout.alignment(part));
    next = offset + layout.bytes(part);
    if (!holdsAddresses(part) || next == offset)
      continue;
    TypeLayout::Member member{.name = name.substr(name.rfind('.') + 1), .offset = offset};
    member.bytes = layout.bytes(fir::unwrapSequenceType(part));
    member.count = (next - offset) / member.bytes;
    const Type element = hlfir::getFortranElementType(part);
    if (!isa<fir::BaseBoxType>(part))
      member.kind = Kind::Structure;
    else if (fir::isAllocatableType(part))
      member.kind = Kind::Allocatable;
    if (member.kind == Kind::Structure || (member.owns() && follows))
      member.layout = addLayout(layout, element, follows, table);
    member.leadsToNumbers = fir::isa_trivial(element);
    if (member.leadsToNumbers && member.owns()) {
      member.element = {categoryOf(element), layout.bytes(element), isSecondFormat(element)};
      member.rank = fir::getBoxRank(part);
    }
    if (member.kind != Kind::Structure || member.layout >= 0)
      members.push_back(std::move(member));
  }
  table[index].members = std::move(members);
  return static_cast<int>(index);
}

} // namespace

fir::FirOpBuilder builderBefore(Operation *operation) {
  OpBuilder builder(operation);
  return {builder, operation};
}

fir::CallOp callNamed(fir::FirOpBuilder &builder, mlir::Location loc, llvm::StringRef name,
                      ValueRange arguments, TypeRange results) {
  func::FuncOp callee = builder.getNamedFunction(name);
  if (!callee)
    callee =
        builder.createFunction(loc, name, builder.getFunctionType(arguments.getTypes(), results));
  auto call = fir::CallOp::create(builder, loc, callee, arguments);
  call.setProcedureAttrs(fir::FortranProcedureFlagsEnum::pure);
  return call;
}

fir::FirOpBuilder builderAfter(Operation *operation) {
  fir::FirOpBuilder builder = builderBefore(operation);
  builder.setInsertionPointAfter(operation);
  return builder;
}

bool isView(Operation *operation) {
  return isa<hlfir::DesignateOp, hlfir::ParentComponentOp, fir::ConvertOp, fir::LoadOp,
             fir::BoxAddrOp, fir::EmboxOp, fir::ReboxOp, fir::EmboxCharOp, fir::UnboxCharOp,
             fir::CoordinateOp, fir::VolatileCastOp>(operation);
}

Value withoutConversions(Value value) {
  while (auto conversion = value.getDefiningOp<fir::ConvertOp>())
    value = conversion.getValue();
  return value;
}

bool sameExpression(Value left, Value right) {
  if (left == right)
    return true;
  Operation *a = left.getDefiningOp();
  Operation *b = right.getDefiningOp();
  if (!a || !b || a->getName() != b->getName() || left.getType() != right.getType())
    return false;
  // An actual argument's temporary is known by what it holds.
  const bool temporary = isa<hlfir::AssociateOp>(a);
  return !isa<hlfir::DeclareOp, fir::AllocaOp>(a) &&
         (temporary || a->getAttrDictionary() == b->getAttrDictionary()) &&
         cast<OpResult>(left).getResultNumber() == cast<OpResult>(right).getResultNumber() &&
         llvm::equal(a->getOperands(), b->getOperands(), sameExpression);
}

Value copyComputation(OpBuilder &builder, Value value, IRMapping &copies,
                      llvm::function_ref<bool(Operation *)> isCopied) {
  Operation *op = value.getDefiningOp();
  if (op && isCopied(op) && !copies.contains(value)) {
    for (const Value used : op->getOperands())
      copyComputation(builder, used, copies, isCopied);
    builder.clone(*op, copies);
  }
  return copies.lookupOrDefault(value);
}

std::pair<Value, Value> boundsOf(fir::FirOpBuilder &builder, hlfir::DesignateOp reference,
                                 unsigned dimension) {
  const mlir::Location loc = reference.getLoc();
  const auto index = [&](Value value) {
    return builder.createConvert(loc, builder.getIndexType(), value);
  };
  if (const Value shape = reference.getComponentShape())
    return {index(hlfir::genLowerbounds(loc, builder, shape,
                                        reference.getIsTriplet().size())[dimension]),
            hlfir::getIndexExtents(loc, builder, shape)[dimension]};
  const hlfir::Entity array(reference.getMemref());
  return {index(hlfir::genLBound(loc, builder, array, dimension)),
          index(hlfir::genExtent(loc, builder, array, dimension))};
}

bool isAssumedSize(Value extent) { return extent.getDefiningOp<fir::AssumedSizeExtentOp>(); }

bool hasFlag(hlfir::DeclareOp declaration, fir::FortranVariableFlagsEnum flags) {
  const auto own = declaration.getFortranAttrs();
  return own && fir::bitEnumContainsAny(*own, flags);
}

StringRef calleeOf(fir::CallOp call) {
  const std::optional<SymbolRefAttr> callee = call.getCallee();
  return callee ? callee->getLeafReference().getValue() : "";
}

Type addressType(OpBuilder &builder) { return fir::ReferenceType::get(builder.getI8Type()); }

Value indexConstant(fir::FirOpBuilder &builder, mlir::Location loc, std::int64_t value) {
  return builder.createIntegerConstant(loc, builder.getIndexType(), value);
}

std::uint64_t bytesOf(ModuleOp module, Type type) {
  return fir::hasDynamicSize(type) ? 0 : Layout(module).bytes(type);
}

ElementType elementTypeOf(ModuleOp module, Type type) {
  return {categoryOf(type), bytesOf(module, type), isSecondFormat(type)};
}

std::optional<std::vector<Clause::Field>> fieldsOf(ModuleOp module, Type type) {
  std::vector<Clause::Field> fields;
  if (!addFields(Layout(module), type, 0, fields))
    return std::nullopt;
  return fields;
}

LayoutRef layoutOf(ModuleOp module, Type type, Directive &directive) {
  if (!holdsAddresses(type))
    return {};
  return {addLayout(Layout(module), type, directive.isCompute() || directive.copiesDeeply,
                    directive.layouts)};
}

Value elementBytesOf(fir::FirOpBuilder &builder, mlir::Location loc, hlfir::Entity variable) {
  const Type element = variable.getFortranElementType();
  if (!variable.isPolymorphic() && !fir::hasDynamicSize(element))
    return indexConstant(builder, loc,
                         static_cast<std::int64_t>(bytesOf(builder.getModule(), element)));
  return fir::BoxEleSizeOp::create(builder, loc, builder.getIndexType(),
                                   hlfir::genVariableBox(loc, builder, variable));
}

} // namespace gangway::fortran
