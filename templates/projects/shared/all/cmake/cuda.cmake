# Include this after project(NAME LANGUAGES CXX). It enables CUDA, unless the kernels are to run on the CPU.

option(CUGUARD_CPU "Run kernels on the CPU, to test them with no GPU or CUDA toolkit" OFF)
if(NOT CUGUARD_CPU)
  include("${CMAKE_CURRENT_LIST_DIR}/architectures.cmake") # before CUDA is enabled, which would fill in a default
  enable_language(CUDA)
  choose_cuda_architectures(FALLBACK all-major)
endif()

# Warnings, lambdas that are marked __device__, and the line tables from which `cuguard run` names a fault's line.
add_compile_options(
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra;--extended-lambda>"
  "$<$<AND:$<COMPILE_LANGUAGE:CUDA>,$<NOT:$<CONFIG:Debug>>>:-lineinfo>")

# Sets `result` to the project's files that match, such as "src/*.cu", in that folder and in all below it. A build notices
# new ones.
function(find_sources result pattern)
  string(REGEX REPLACE "[][*?]" "[\\0]" root "${PROJECT_SOURCE_DIR}") # these would be wildcards
  string(REPLACE "*" "[!.]*" pattern "${pattern}") # editors keep hidden copies
  file(GLOB_RECURSE files RELATIVE "${PROJECT_SOURCE_DIR}" CONFIGURE_DEPENDS "${root}/${pattern}")
  list(FILTER files EXCLUDE REGEX "/\\.") # and hidden folders of them
  set(${result} ${files} PARENT_SCOPE)
endfunction()

# For editors, build/compile_commands.json links to a build's own. One for the CPU wins, since any clangd can read it.
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_CUDA_USE_RESPONSE_FILE_FOR_INCLUDES OFF) # these two give forms that clangd can read too
  set(CMAKE_INCLUDE_SYSTEM_FLAG_CUDA "-isystem ")
  cmake_path(GET PROJECT_BINARY_DIR PARENT_PATH builds)
  cmake_path(GET PROJECT_BINARY_DIR FILENAME this_build)
  if(builds STREQUAL "${PROJECT_SOURCE_DIR}/build" AND (CUGUARD_CPU OR NOT EXISTS "${builds}/compile_commands.json"))
    file(CREATE_LINK "${this_build}/compile_commands.json" "${builds}/compile_commands.json" SYMBOLIC RESULT ignored)
  endif()
endif()
