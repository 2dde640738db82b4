cmake_minimum_required(VERSION 3.24)

include(../templates/projects/app/cmake/architectures.cmake)
project(cuguard_examples LANGUAGES C CXX CUDA)
choose_cuda_architectures(FALLBACK 75) # one is enough to prove that it all compiles

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CUDA_STANDARD 17)
# No build type's flags: each program says whether it wants NDEBUG.
set(CMAKE_CUDA_FLAGS_RELEASE "")
add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings;-Xcompiler=-Wall,-Wextra,-Werror>")

set(CUGUARD_INCLUDE_DIR "" CACHE PATH "Output of `cuguard generate` to test; by default, this checkout generates its own")
set(headers "${CUGUARD_INCLUDE_DIR}")
if(NOT headers)
  set(headers "${PROJECT_BINARY_DIR}/include")
  find_program(NODE node REQUIRED)
  file(GLOB_RECURSE inputs CONFIGURE_DEPENDS ../templates/runtime/* ../templates/generated/* ../packages/catalog/src/*)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${inputs})
  execute_process(COMMAND "${CMAKE_COMMAND}" -E env "CUDACXX=${CMAKE_CUDA_COMPILER}"
                          "${NODE}" "${PROJECT_SOURCE_DIR}/../dist/cuguard.js" generate --out "${headers}"
                  COMMAND_ERROR_IS_FATAL ANY)
endif()
include_directories("${headers}" support)

add_executable(gpu_probe support/gpu_probe.cu)

# Builds the program NAME of the example in the variable `example`, and leaves its target's name in `target`.
# It is optimised unless UNOPTIMISED is given, which keeps inline functions as symbols for the linker to merge.
function(add_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "UNOPTIMISED" "" "")
  set(target "${example}.${name}")
  list(TRANSFORM arg_UNPARSED_ARGUMENTS PREPEND "faults/${example}/" REGEX "\\.cu$")
  add_executable(${target} ${arg_UNPARSED_ARGUMENTS})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY "faults/${example}")
  if(NOT arg_UNOPTIMISED)
    target_compile_options(${target} PRIVATE -O2)
  endif()
  set(target ${target} PARENT_SCOPE)
endfunction()

enable_testing()
file(GLOB case_files CONFIGURE_DEPENDS faults/*/cases.json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${case_files})
foreach(case_file IN LISTS case_files)
  cmake_path(GET case_file PARENT_PATH folder)
  cmake_path(GET folder FILENAME example)
  set(built "${PROJECT_BINARY_DIR}/faults/${example}")

  foreach(name guarded plain)
    if(EXISTS "${folder}/${name}.cu")
      add_program(${name} ${name}.cu)
    endif()
  endforeach()
  include("${folder}/programs.cmake" OPTIONAL)

  file(READ "${case_file}" cases)
  string(JSON count LENGTH "${cases}")
  math(EXPR last "${count} - 1")
  foreach(index RANGE ${last})
    string(JSON title GET "${cases}" ${index} title)
    add_test(NAME "${example}: ${title}"
             COMMAND "${CMAKE_COMMAND}" "-DFOLDER=${folder}" "-DBUILT=${built}" -DINDEX=${index}
                     "-DPROBE=$<TARGET_FILE:gpu_probe>" -P "${PROJECT_SOURCE_DIR}/support/run_case.cmake")
    set_tests_properties("${example}: ${title}" PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED: ")
  endforeach()
endforeach()
