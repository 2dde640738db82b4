cmake_minimum_required(VERSION 3.24)

include(../templates/projects/shared/all/cmake/architectures.cmake)
project(cuguard_examples LANGUAGES C CXX CUDA)
choose_cuda_architectures(FALLBACK 75) # one is enough to prove that it all compiles

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CUDA_STANDARD 17)
# No build type's flags: each program says whether it wants NDEBUG.
foreach(language C CXX CUDA)
  set(CMAKE_${language}_FLAGS_RELEASE "")
endforeach()
add_compile_options("$<IF:$<COMPILE_LANGUAGE:CUDA>,-Werror=all-warnings;-Xcompiler=-Wall$<COMMA>-Wextra$<COMMA>-Werror,-Wall;-Wextra;-Werror>")

set(CUGUARD_INCLUDE_DIR "" CACHE PATH "Output of `cuguard generate` to test; by default, this checkout generates its own")
set(headers "${CUGUARD_INCLUDE_DIR}")
if(NOT headers)
  set(headers "${PROJECT_BINARY_DIR}/include")
  find_program(NODE node REQUIRED)
  file(GLOB_RECURSE inputs CONFIGURE_DEPENDS ../packages/runtime/include/* ../packages/runtime/src/* ../packages/runtime/c*/*
                                             ../templates/generated/* ../packages/catalog/s*/*
                                             ../packages/generator/src/* faults/*/kernels.*)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${inputs})
  set(generate "${NODE}" "${PROJECT_SOURCE_DIR}/../dist/cuguard.js" generate --out "${headers}")
  execute_process(COMMAND ${generate} --kernels "${PROJECT_SOURCE_DIR}/faults/launchers/kernels.cu" COMMAND_ERROR_IS_FATAL ANY)
  execute_process(COMMAND ${generate} --prefix acme --libraries runtime COMMAND_ERROR_IS_FATAL ANY)
endif()
include_directories("${headers}" support)
include_directories(SYSTEM ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})

add_executable(gpu_probe support/gpu_probe.cu)

# The simple programs use the runtime compiled once, and those from add_program use it header-only.
add_library(runtime STATIC "${headers}/cuguard/cuguard.cpp")
target_compile_definitions(runtime PUBLIC CUGUARD_COMPILED)
target_compile_options(runtime PRIVATE -O2)
set_target_properties(runtime PROPERTIES POSITION_INDEPENDENT_CODE ON)

option(CUGUARD_NO_GPU "Compile and link the programs that only a GPU can run, but as cheaply as possible" OFF)
if(CUGUARD_NO_GPU)
  # Most of a program's build goes on the headers, which one file for many programs compiles only once.
  set(merged "$<TARGET_PROPERTY:merged,INCLUDES>$<TARGET_PROPERTY:merged,PROGRAMS>int main() {}\n")
  file(GENERATE OUTPUT merged.cu CONTENT "${merged}")
  add_executable(merged "${PROJECT_BINARY_DIR}/merged.cu")
  target_compile_options(merged PRIVATE -O2)
  target_link_libraries(merged PRIVATE runtime)
endif()

# Sets `result` to whether CUGUARD_NO_GPU is on, and every case in `cases` that runs the program NAME needs a GPU.
function(is_never_run result name)
  set(${result} ${CUGUARD_NO_GPU} PARENT_SCOPE)
  foreach(index RANGE ${last_case})
    string(JSON program GET "${cases}" ${index} run 0)
    string(JSON needs_gpu ERROR_VARIABLE absent GET "${cases}" ${index} gpu)
    if(program STREQUAL name AND NOT absent AND NOT needs_gpu)
      set(${result} OFF PARENT_SCOPE)
    endif()
  endforeach()
endfunction()

# Builds the program NAME of the example in the variable `example`, and leaves its target's name in `target`.
# It is optimised unless it is never run, or UNOPTIMISED is given, which keeps inline functions as symbols for the
# linker to merge.
function(add_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "UNOPTIMISED" "" "")
  set(target "${example}.${name}")
  list(TRANSFORM arg_UNPARSED_ARGUMENTS PREPEND "faults/${example}/" REGEX "\\.(cu|cpp|c)$")
  add_executable(${target} ${arg_UNPARSED_ARGUMENTS})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY "faults/${example}")
  is_never_run(never_run ${name})
  if(NOT arg_UNOPTIMISED AND NOT never_run)
    target_compile_options(${target} PRIVATE -O2)
  endif()
  set(target ${target} PARENT_SCOPE)
endfunction()

# Builds the program NAME from NAME.cu alone, with no flags of its own. If it is never run, it becomes a namespace of
# merged.cu instead, unless it defines a macro that its headers could read.
function(add_simple_program name)
  set(source "${folder}/${name}.cu")
  set(note "${built}/${name}.missing")
  is_never_run(never_run ${name})
  if(never_run)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${source}")
    file(READ "${source}" code)
  endif()
  if(NOT never_run OR code MATCHES "#define.*#include")
    file(REMOVE "${note}")
    add_program(${name} ${name}.cu)
    target_link_libraries(${target} PRIVATE runtime)
    return()
  endif()
  # Its headers come first, so that it finds them included already and they stay outside its namespace.
  string(REGEX MATCHALL "#include [<\"][^>\"]+." includes "${code}")
  list(JOIN includes "\n" includes)
  string(MAKE_C_IDENTIFIER "${example}_${name}" namespace)
  set_property(TARGET merged APPEND_STRING PROPERTY INCLUDES "${includes}\n")
  set_property(TARGET merged APPEND_STRING PROPERTY PROGRAMS "namespace ${namespace} {\n#include \"${source}\"\n}\n")
  file(WRITE "${note}" "this build was configured with CUGUARD_NO_GPU")
endfunction()

# Builds a program like add_program, linked with a library that not every toolkit has. Where that is missing, it leaves
# the reason in NAME.missing instead, and the program's cases are skipped.
function(add_program_with name source header library)
  set(roots ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES} ${CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES})
  find_path(header_folder ${header} HINTS ${roots} NO_CACHE)
  find_library(library_file ${library} HINTS ${roots} NO_CACHE)
  set(note "${PROJECT_BINARY_DIR}/faults/${example}/${name}.missing")
  if(header_folder AND library_file)
    file(REMOVE "${note}")
    add_program(${name} ${source})
    target_include_directories(${target} SYSTEM PRIVATE "${header_folder}")
    target_link_libraries(${target} PRIVATE "${library_file}")
    # A path to the toolkit's stubs would be searched before the real driver.
    if(library_file MATCHES "/stubs/")
      set_target_properties(${target} PROPERTIES SKIP_BUILD_RPATH ON)
    endif()
  else()
    file(WRITE "${note}" "${header} or lib${library} is not installed")
  endif()
endfunction()

# Builds the latest program with ThreadSanitizer.
function(use_thread_sanitizer)
  target_sources(${target} PRIVATE support/fixed_addresses.cpp)
  target_compile_options(${target} PRIVATE "$<IF:$<COMPILE_LANGUAGE:CUDA>,-Xcompiler=-fsanitize=thread,-fsanitize=thread>")
  target_link_options(${target} PRIVATE -fsanitize=thread)
endfunction()

enable_testing()
file(GLOB case_files CONFIGURE_DEPENDS faults/*/cases.json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${case_files})
foreach(case_file IN LISTS case_files)
  cmake_path(GET case_file PARENT_PATH folder)
  cmake_path(GET folder FILENAME example)
  set(built "${PROJECT_BINARY_DIR}/faults/${example}")
  file(READ "${case_file}" cases)
  string(JSON count LENGTH "${cases}")
  math(EXPR last_case "${count} - 1")

  foreach(name guarded plain)
    if(EXISTS "${folder}/${name}.cu")
      add_simple_program(${name})
    endif()
  endforeach()
  include("${folder}/programs.cmake" OPTIONAL)

  foreach(index RANGE ${last_case})
    string(JSON title GET "${cases}" ${index} title)
    add_test(NAME "${example}: ${title}"
             COMMAND "${CMAKE_COMMAND}" "-DFOLDER=${folder}" "-DBUILT=${built}" -DINDEX=${index}
                     "-DPROBE=$<TARGET_FILE:gpu_probe>" -P "${PROJECT_SOURCE_DIR}/support/run_case.cmake")
    set_tests_properties("${example}: ${title}" PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED: ")

    # Processes that fault together can hang the GPU until it is reset.
    string(JSON needs_gpu ERROR_VARIABLE by_default GET "${cases}" ${index} gpu)
    if(needs_gpu OR by_default)
      set_tests_properties("${example}: ${title}" PROPERTIES RESOURCE_LOCK gpu)
    endif()
  endforeach()
endforeach()
