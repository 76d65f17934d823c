# Flang's headers are the costliest of the build, so the front end is two libraries, each with its
# own precompiled header: tree/ sees the parse tree, and ir/ sees only MLIR and LLVM IR.

add_library(gangway_flang INTERFACE)
target_compile_definitions(gangway_flang INTERFACE FLANG_LITTLE_ENDIAN=1 NDEBUG)
target_link_libraries(gangway_flang INTERFACE gangway_markers)

gangway_sources(sources ir)
add_library(gangway_fortran_ir OBJECT ${sources})
target_link_libraries(gangway_fortran_ir PRIVATE gangway_flang)
target_precompile_headers(gangway_fortran_ir PRIVATE
  <flang/Optimizer/Builder/FIRBuilder.h> <flang/Optimizer/Builder/HLFIRTools.h>
  <flang/Optimizer/Dialect/CUF/CUFOps.h> <flang/Optimizer/HLFIR/HLFIROps.h>
  <llvm/IR/IRBuilder.h> <llvm/IR/Module.h> <mlir/Pass/PassManager.h>)

# The parse tree's headers do not compile as C++20. This code runs once for each directive, so
# optimising it would only slow the build.
add_library(gangway_unoptimised INTERFACE)
target_compile_options(gangway_unoptimised INTERFACE -O0)
gangway_sources(sources tree)
add_library(gangway_fortran_tree OBJECT ${sources})
set_target_properties(gangway_fortran_tree PROPERTIES CXX_STANDARD 17)
target_link_libraries(gangway_fortran_tree PRIVATE gangway_flang gangway_unoptimised)
target_precompile_headers(gangway_fortran_tree PRIVATE
  <flang/Frontend/CompilerInstance.h> <flang/Lower/Bridge.h> <flang/Parser/parse-tree-visitor.h>
  <flang/Parser/parsing.h> <flang/Optimizer/Builder/HLFIRTools.h>)

add_executable(gangway-fortran $<TARGET_OBJECTS:gangway_fortran_ir>
               $<TARGET_OBJECTS:gangway_fortran_tree>)
set_target_properties(gangway-fortran PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec)
# Sends Flang's calls of its own functions to those of `source`, which gets each symbol as a macro.
function(gangway_wrap source)
  set(pairs ${ARGN})
  while(pairs)
    list(POP_FRONT pairs macro symbol)
    set_property(SOURCE ${source} APPEND PROPERTY COMPILE_DEFINITIONS GANGWAY_${macro}="${symbol}")
    target_link_options(gangway-fortran PRIVATE LINKER:--wrap=${symbol})
  endwhile()
endfunction()
set(string NSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE)
gangway_wrap(tree/SourceFiles.cpp
  OPEN_SOURCE _ZN7Fortran6parser10AllSources4OpenE${string}RN4llvm11raw_ostreamEOSt8optionalIS7_E
  LOCATE_SOURCE _ZN7Fortran6parser16LocateSourceFileE${string}RKNS1_4listIS6_SaIS6_EEE)
gangway_wrap(tree/ModuleFiles.cpp
  WRITE_MODULES _ZN7Fortran9semantics13ModFileWriter8WriteAllEv
  READ_MODULE
  _ZN7Fortran9semantics13ModFileReader4ReadENS_6parser9CharBlockESt8optionalIbEPNS0_5ScopeEb)
gangway_wrap(ir/Pipeline.cpp RUN_PASSES _ZN4mlir11PassManager3runEPNS_9OperationE)
gangway_wrap(tree/Symbols.cpp
  CHECK_DECLARATIONS _ZN7Fortran9semantics17CheckDeclarationsERNS0_16SemanticsContextE)
gangway_wrap(tree/InnerNames.cpp RESOLVE_DIRECTIVES
  _ZN7Fortran9semantics15ResolveAccPartsERNS0_16SemanticsContextERKNS_6parser11ProgramUnitEPNS0_5ScopeE)
gangway_wrap(tree/CudaSymbols.cpp
  FIND_SYMBOL _ZNK7Fortran9semantics5Scope10FindSymbolERKNS_6parser9CharBlockE
  DATA_ATTRIBUTE _ZN7Fortran9semantics15GetCUDADataAttrEPKNS0_6SymbolE
  HAS_CUDA_COMPONENT _ZN7Fortran9semantics16HasCUDAComponentERKNS0_6SymbolE
  DEVICE_COMPONENT
  _ZN7Fortran9semantics42FindCUDADeviceAllocatableUltimateComponentERKNS0_15DerivedTypeSpecE
  CAN_BE_GLOBAL _ZN7Fortran9semantics21CanCUDASymbolBeGlobalERKNS0_6SymbolE)
# Others are replaced, by tree/Hooks.cpp and tree/Messages.cpp: the first definition wins.
target_link_options(gangway-fortran PRIVATE LINKER:--allow-multiple-definition LINKER:--gc-sections
                    LINKER:--strip-debug)
target_link_libraries(gangway-fortran PRIVATE gangway_markers
  flangFrontendTool flangFrontend flangPasses FortranLower FortranSemantics FortranEvaluate
  FortranParser FortranDecimal FortranSupport FortranUtils FlangOpenMPTransforms HLFIRTransforms
  HLFIRDialect FIRTransforms FIRCodeGen FIRCodeGenDialect FIRBuilder FIRAnalysis FIRSupport
  FIROpenACCSupport FIROpenACCTransforms FIROpenACCAnalysis FIROpenMPSupport FIRDialect
  FIRDialectSupport CUFDialect CUFAttrs MIFDialect MLIR clang-cpp quadmath)
