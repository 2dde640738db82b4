cmake_minimum_required(VERSION 3.24)

include(../templates/projects/app/cmake/architectures.cmake)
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
  file(GLOB_RECURSE inputs CONFIGURE_DEPENDS ../templates/runtime/* ../templates/generated/* ../packages/catalog/s*/*
                                             ../packages/generator/src/* faults/*/kernels.*)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${inputs})
  set(generate "${NODE}" "${PROJECT_SOURCE_DIR}/../dist/cuguard.js" generate --out "${headers}")
  execute_process(COMMAND ${generate} --kernels "${PROJECT_SOURCE_DIR}/faults/launchers/kernels.cu" COMMAND_ERROR_IS_FATAL ANY)
  execute_process(COMMAND ${generate} --prefix acme --libraries runtime COMMAND_ERROR_IS_FATAL ANY)
endif()
include_directories("${headers}" support)
include_directories(SYSTEM ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})

add_executable(gpu_probe support/gpu_probe.cu)

# Builds the program NAME of the example in the variable `example`, and leaves its target's name in `target`.
# It is optimised unless UNOPTIMISED is given, which keeps inline functions as symbols for the linker to merge.
function(add_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "UNOPTIMISED" "" "")
  set(target "${example}.${name}")
  list(TRANSFORM arg_UNPARSED_ARGUMENTS PREPEND "faults/${example}/" REGEX "\\.(cu|cpp|c)$")
  add_executable(${target} ${arg_UNPARSED_ARGUMENTS})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY "faults/${example}")
  if(NOT arg_UNOPTIMISED)
    target_compile_options(${target} PRIVATE -O2)
  endif()
  set(target ${target} PARENT_SCOPE)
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
