# Builds tally-opt with the recorder in it. The explorer must be on the PATH.
cmake_minimum_required(VERSION 3.20)
project(tally LANGUAGES C CXX)
set(CMAKE_CXX_STANDARD 17)

find_package(MLIR REQUIRED CONFIG)
list(APPEND CMAKE_MODULE_PATH "${LLVM_CMAKE_DIR}")
include(HandleLLVMOptions)

# The header is written again whenever the explorer is upgraded.
find_program(EXPLORER explorer REQUIRED)
add_custom_command(OUTPUT IRExplorer.h COMMAND "${EXPLORER}" plugin . DEPENDS "${EXPLORER}")

add_executable(tally-opt tally-opt.cpp IRExplorer.h)
target_include_directories(tally-opt PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_include_directories(tally-opt SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
target_link_libraries(tally-opt PRIVATE MLIROptLib MLIRArithDialect MLIRFuncDialect MLIRFuncTransforms
                      MLIRTransforms MLIRTransformDialectInterfaces)
