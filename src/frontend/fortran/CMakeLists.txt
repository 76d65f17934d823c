# Flang's headers are the costliest of the build, so the front end is two libraries, each with its
# own precompiled header: ir/ sees only MLIR and LLVM IR, and the rest sees the parse tree.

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
gangway_sources(sources tree flang mistakes)
add_library(gangway_fortran_tree OBJECT ${sources})
set_target_properties(gangway_fortran_tree PROPERTIES CXX_STANDARD 17)
target_link_libraries(gangway_fortran_tree PRIVATE gangway_flang gangway_unoptimised)
target_precompile_headers(gangway_fortran_tree PRIVATE
  <flang/Frontend/CompilerInstance.h> <flang/Lower/Bridge.h> <flang/Lower/OpenACC.h>
  <flang/Optimizer/Builder/HLFIRTools.h> <flang/Parser/parse-tree.h> <flang/Parser/parsing.h>
  <flang/Semantics/semantics.h> <flang/Semantics/tools.h> <mlir/Pass/PassManager.h>)

add_executable(gangway-fortran $<TARGET_OBJECTS:gangway_fortran_ir>
               $<TARGET_OBJECTS:gangway_fortran_tree>)
set_target_properties(gangway-fortran PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec)
# The linker sends Flang's calls of each symbol in the table to its hook.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS flang/Ties.def)
file(READ flang/Ties.def ties)
string(REGEX MATCHALL "\"_Z[A-Za-z0-9_]+" symbols "${ties}")
list(TRANSFORM symbols REPLACE "\"" LINKER:--wrap=)
target_link_options(gangway-fortran PRIVATE ${symbols} LINKER:--gc-sections LINKER:--strip-debug)
# Of several copies of a template the linker keeps the first, and ours are not optimised. With
# Flang's ahead of them, it reads sources twice as fast.
set(hot FortranParser FortranEvaluate FortranSemantics FortranLower FIRBuilder)
list(TRANSFORM hot REPLACE ".+" "${GANGWAY_LLVM_ROOT}/lib/lib\\0.a")
target_link_options(gangway-fortran PRIVATE LINKER:--whole-archive ${hot} LINKER:--no-whole-archive)
target_link_libraries(gangway-fortran PRIVATE gangway_openmp
  flangFrontendTool flangFrontend flangPasses FortranLower FortranSemantics FortranEvaluate
  FortranParser FortranDecimal FortranSupport FortranUtils FlangOpenMPTransforms HLFIRTransforms
  HLFIRDialect FIRTransforms FIRCodeGen FIRCodeGenDialect FIRBuilder FIRAnalysis FIRSupport
  FIROpenACCSupport FIROpenACCTransforms FIROpenACCAnalysis FIROpenMPSupport FIRDialect
  FIRDialectSupport CUFDialect CUFAttrs MIFDialect MLIR clang-cpp quadmath)
