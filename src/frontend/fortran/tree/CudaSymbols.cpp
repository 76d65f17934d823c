// Some of Flang's rules for the names and attributes of CUDA Fortran, replaced by the vendor's. The
// linker sends Flang's calls here; see CMakeLists.txt.
#include <flang/Semantics/semantics.h>
#include <flang/Semantics/tools.h>

namespace gangway::fortran {

using namespace Fortran::semantics;

Symbol *flangFindSymbol(const Scope *, const SourceName &) asm("__real_" GANGWAY_FIND_SYMBOL);
Symbol *findSymbol(const Scope *, const SourceName &) asm("__wrap_" GANGWAY_FIND_SYMBOL);

/// Device code finds the procedures of `cudadevice` where a name has no other meaning. Flang would
/// declare them all in each device procedure, which could then not use the names for its own ends.
Symbol *findSymbol(const Scope *scope, const SourceName &name) {
  if (Symbol *found = flangFindSymbol(scope, name); found || !FindCUDADeviceContext(scope))
    return found;
  const Scope &modules = scope->context().intrinsicModulesScope();
  const auto library = modules.find(SourceName("cudadevice", 10));
  const Scope *names = library == modules.end() ? nullptr : library->second->scope();
  if (!names || names->find(name) == names->end())
    return nullptr;
  Symbol &symbol = *names->find(name)->second;
  return symbol.has<UseDetails>() ? nullptr : &symbol;
}

// A variable has only the attribute that it was declared with. By these three, Flang would make it
// managed if it has a device component.

std::optional<Fortran::common::CUDADataAttr>
dataAttribute(const Symbol *) asm("__wrap_" GANGWAY_DATA_ATTRIBUTE);

std::optional<Fortran::common::CUDADataAttr> dataAttribute(const Symbol *symbol) {
  const auto *object = symbol ? symbol->detailsIf<ObjectEntityDetails>() : nullptr;
  return object ? object->cudaDataAttr() : std::nullopt;
}

bool hasCudaComponent(const Symbol &) asm("__wrap_" GANGWAY_HAS_CUDA_COMPONENT);
bool hasCudaComponent(const Symbol & /*symbol*/) { return false; }

using Component = UltimateComponentIterator::const_iterator;
Component deviceComponent(const DerivedTypeSpec &) asm("__wrap_" GANGWAY_DEVICE_COMPONENT);
Component deviceComponent(const DerivedTypeSpec & /*type*/) { return {}; }

bool canBeGlobal(const Symbol &) asm("__wrap_" GANGWAY_CAN_BE_GLOBAL);

/// Flang would give saved CUDA data new memory on each entry, and no initial value. That serves
/// only in a main program, for a variable that has none.
bool canBeGlobal(const Symbol &symbol) {
  const auto *object = symbol.GetUltimate().detailsIf<ObjectEntityDetails>();
  if (!object || !object->cudaDataAttr() || object->init())
    return true;
  return object->cudaDataAttr() != Fortran::common::CUDADataAttr::Shared &&
         symbol.GetUltimate().owner().kind() != Scope::Kind::MainProgram;
}

} // namespace gangway::fortran
