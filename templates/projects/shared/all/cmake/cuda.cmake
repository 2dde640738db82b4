# Include this after project(NAME LANGUAGES CXX). It enables CUDA, unless the kernels are to run on the CPU.

option(CUGUARD_CPU "Run kernels on the CPU, to test them with no GPU or CUDA toolkit" OFF)
if(NOT CUGUARD_CPU)
  include("${CMAKE_CURRENT_LIST_DIR}/architectures.cmake") # before CUDA is enabled, which would fill in a default
  enable_language(CUDA)
  choose_cuda_architectures(FALLBACK all-major)
endif()

# Warnings, and the line tables from which `cuguard run` names a fault's line.
add_compile_options(
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra>"
  "$<$<AND:$<COMPILE_LANGUAGE:CUDA>,$<NOT:$<CONFIG:Debug>>>:-lineinfo>")

# For editors: build/compile_commands.json is that of the folder in build/ which was configured last.
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_CUDA_USE_RESPONSE_FILE_FOR_INCLUDES OFF) # clangd cannot read nvcc's
  cmake_path(GET PROJECT_BINARY_DIR PARENT_PATH builds)
  cmake_path(GET PROJECT_BINARY_DIR FILENAME this_build)
  if(builds STREQUAL "${PROJECT_SOURCE_DIR}/build")
    file(CREATE_LINK "${this_build}/compile_commands.json" "${builds}/compile_commands.json" SYMBOLIC RESULT ignored)
  endif()
endif()
