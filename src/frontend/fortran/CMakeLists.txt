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
# Three functions of Flang's libraries are wrapped.
set(open_source "_ZN7Fortran6parser10AllSources4OpenENSt7__cxx1112basic_stringIcSt11char_traits\
IcESaIcEEERN4llvm11raw_ostreamEOSt8optionalIS7_E")
set(locate_source "_ZN7Fortran6parser16LocateSourceFileENSt7__cxx1112basic_stringIcSt11char_traits\
IcESaIcEEERKNS1_4listIS6_SaIS6_EEE")
set(check_declarations _ZN7Fortran9semantics17CheckDeclarationsERNS0_16SemanticsContextE)
set_source_files_properties(tree/SourceFiles.cpp PROPERTIES COMPILE_DEFINITIONS
  "GANGWAY_OPEN_SOURCE=\"${open_source}\";GANGWAY_LOCATE_SOURCE=\"${locate_source}\"")
set_source_files_properties(tree/Symbols.cpp PROPERTIES
                            COMPILE_DEFINITIONS GANGWAY_CHECK_DECLARATIONS="${check_declarations}")
target_link_options(gangway-fortran PRIVATE LINKER:--wrap=${open_source}
                    LINKER:--wrap=${locate_source} LINKER:--wrap=${check_declarations})
# So are those of tree/CudaSymbols.cpp.
set(macros FIND_SYMBOL DATA_ATTRIBUTE HAS_CUDA_COMPONENT DEVICE_COMPONENT CAN_BE_GLOBAL)
set(symbols _ZNK7Fortran9semantics5Scope10FindSymbolERKNS_6parser9CharBlockE
  _ZN7Fortran9semantics15GetCUDADataAttrEPKNS0_6SymbolE
  _ZN7Fortran9semantics16HasCUDAComponentERKNS0_6SymbolE
  _ZN7Fortran9semantics42FindCUDADeviceAllocatableUltimateComponentERKNS0_15DerivedTypeSpecE
  _ZN7Fortran9semantics21CanCUDASymbolBeGlobalERKNS0_6SymbolE)
foreach(macro symbol IN ZIP_LISTS macros symbols)
  set_property(SOURCE tree/CudaSymbols.cpp APPEND PROPERTY COMPILE_DEFINITIONS
               GANGWAY_${macro}="${symbol}")
  target_link_options(gangway-fortran PRIVATE LINKER:--wrap=${symbol})
endforeach()
# Others are replaced, by tree/Hooks.cpp and tree/Messages.cpp: the first definition wins.
target_link_options(gangway-fortran PRIVATE LINKER:--allow-multiple-definition LINKER:--gc-sections
                    LINKER:--strip-debug)
target_link_libraries(gangway-fortran PRIVATE gangway_markers
  flangFrontendTool flangFrontend flangPasses FortranLower FortranSemantics FortranEvaluate
  FortranParser FortranDecimal FortranSupport FortranUtils FlangOpenMPTransforms HLFIRTransforms
  HLFIRDialect FIRTransforms FIRCodeGen FIRCodeGenDialect FIRBuilder FIRAnalysis FIRSupport
  FIROpenACCSupport FIROpenACCTransforms FIROpenACCAnalysis FIROpenMPSupport FIRDialect
  FIRDialectSupport CUFDialect CUFAttrs MIFDialect MLIR clang-cpp quadmath)
