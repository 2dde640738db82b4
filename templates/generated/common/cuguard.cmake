# cuguard_generate(TARGET [ALL_TARGETS] [CONFIG FILE])
#
# Makes TARGET an interface library of the headers in this folder. If the cuguard command is installed, a build that
# uses TARGET first brings them up to date with FILE, by default cuguard.json. If not, they are used as they are.
# CUGUARD_EXECUTABLE names the command; OFF means never to run it.
#
# ALL_TARGETS lets every target in this directory and below use the headers without linking TARGET.
#
# If CUGUARD_CPU is on, TARGET selects the CPU backend, and every .cu file in the build is compiled as C++.
include_guard(GLOBAL)
cmake_policy(VERSION 3.24)

function(_cuguard_targets_below folder result)
  get_property(targets DIRECTORY "${folder}" PROPERTY BUILDSYSTEM_TARGETS)
  get_property(children DIRECTORY "${folder}" PROPERTY SUBDIRECTORIES)
  foreach(child IN LISTS children)
    _cuguard_targets_below("${child}" more)
    list(APPEND targets ${more})
  endforeach()
  set("${result}" "${targets}" PARENT_SCOPE)
endfunction()

# The .cu files in a target's SOURCES or INTERFACE_SOURCES, as absolute paths.
function(_cuguard_cuda_sources target property result)
  get_property(entries TARGET "${target}" PROPERTY "${property}")
  get_property(source_folder TARGET "${target}" PROPERTY SOURCE_DIR)
  get_property(binary_folder TARGET "${target}" PROPERTY BINARY_DIR)
  set(files "")
  foreach(entry IN LISTS entries)
    if(entry MATCHES "([^:>]+\\.cu)>*$") # also inside a generator expression, such as $<$<CONFIG:Debug>:a.cu>
      set(name "${CMAKE_MATCH_1}")
      cmake_path(ABSOLUTE_PATH name BASE_DIRECTORY "${source_folder}" NORMALIZE OUTPUT_VARIABLE file)
      if(NOT EXISTS "${file}") # the build makes it
        cmake_path(ABSOLUTE_PATH name BASE_DIRECTORY "${binary_folder}" NORMALIZE OUTPUT_VARIABLE file)
      endif()
      list(APPEND files "${file}")
    endif()
  endforeach()
  set("${result}" "${files}" PARENT_SCOPE)
endfunction()

# Does for every .cu file what nvcc would. It runs once all targets are known.
function(_cuguard_compile_cuda_as_cxx headers)
  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  if("CUDA" IN_LIST languages OR NOT "CXX" IN_LIST languages)
    message(FATAL_ERROR "CUGUARD_CPU needs the CXX language enabled, and not CUDA, whose runtime it replaces. Write:\n"
                        "  project(NAME LANGUAGES CXX)\n  if(NOT CUGUARD_CPU)\n    enable_language(CUDA)\n  endif()")
  endif()

  _cuguard_targets_below("${CMAKE_SOURCE_DIR}" targets)
  set(files "")
  set(folders "")
  foreach(target IN LISTS targets)
    get_property(folder TARGET "${target}" PROPERTY BINARY_DIR)
    list(APPEND folders "${folder}")
    _cuguard_cuda_sources("${target}" SOURCES own)
    _cuguard_cuda_sources("${target}" INTERFACE_SOURCES passed_on)
    list(APPEND files ${own} ${passed_on})
    # Under nvcc, a .cu file has CUDA's headers whether or not its target asks for them.
    get_property(type TARGET "${target}" PROPERTY TYPE)
    if(own AND NOT type STREQUAL "UTILITY")
      set_property(TARGET "${target}" APPEND PROPERTY LINK_LIBRARIES "${headers}")
    endif()
    if(passed_on)
      set_property(TARGET "${target}" APPEND PROPERTY INTERFACE_LINK_LIBRARIES "$<BUILD_INTERFACE:${headers}>")
    endif()
  endforeach()

  # A file has its own properties in each directory, and INTERFACE_SOURCES can take it to any of them.
  list(REMOVE_DUPLICATES files)
  list(REMOVE_DUPLICATES folders)
  set_property(SOURCE ${files} DIRECTORY ${folders} PROPERTY LANGUAGE CXX)
  set_property(SOURCE ${files} DIRECTORY ${folders} APPEND PROPERTY COMPILE_OPTIONS -x c++ -include cuda_runtime.h)
endfunction()

# The names of all that a target links, with what those pass on.
function(_cuguard_linked_by target result)
  get_property(waiting TARGET "${target}" PROPERTY LINK_LIBRARIES)
  set(names "")
  while(NOT "${waiting}" STREQUAL "")
    list(POP_FRONT waiting entry)
    string(REGEX REPLACE "^\\$<.*[^:]:([^:])" "\\1" name "${entry}") # out of a generator expression
    string(REGEX REPLACE ">+$" "" name "${name}")
    if(NOT name IN_LIST names)
      list(APPEND names "${name}")
      if(TARGET "${name}")
        get_property(more TARGET "${name}" PROPERTY INTERFACE_LINK_LIBRARIES)
        list(APPEND waiting ${more})
      endif()
    endif()
  endwhile()
  list(TRANSFORM names REPLACE "^.*/" "")
  set("${result}" "${names}" PARENT_SCOPE)
endfunction()

# The headers call the CUDA runtime, which a program that links only the driver or a library does not have.
function(_cuguard_link_runtime target folder)
  _cuguard_linked_by("${target}" linked)
  get_property(kind TARGET "${target}" PROPERTY CUDA_RUNTIME_LIBRARY)
  string(TOLOWER "${kind}" kind)
  string(TOLOWER "${linked}" linked)
  if(linked MATCHES "cudart" OR NOT kind MATCHES "^(static|shared|)$"
     OR NOT linked MATCHES "cu(da|blas|fft|rand|solver|sparse|dnn)|nccl|nv(rtc|ml|idia-ml|jpeg)")
    return()
  endif()
  set(name cudart_static)
  if(kind STREQUAL "shared")
    set(name cudart)
  endif()
  # FindCUDAToolkit and FindCUDA leave their answers in the cache, and the language knows the toolkit's folders.
  get_filename_component(found "${CUDA_cudart_static_LIBRARY}" DIRECTORY)
  get_directory_property(implicit DIRECTORY "${folder}" DEFINITION CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES)
  find_library(_cuguard_runtime "${name}" HINTS ${found} ${implicit} PATHS ENV CUDA_PATH /usr/local/cuda
               PATH_SUFFIXES lib64 lib NO_CACHE)
  if(_cuguard_runtime)
    set_property(TARGET "${target}" APPEND PROPERTY LINK_LIBRARIES "${_cuguard_runtime}" ${CMAKE_DL_LIBS}
                 "$<$<PLATFORM_ID:Linux>:rt;pthread>")
  endif()
endfunction()

# Never lowers a standard. Where the target sets none, a -std among its flags has the last word.
function(_cuguard_raise_standard target folder language)
  get_property(standard TARGET "${target}" PROPERTY "${language}_STANDARD")
  get_property(options TARGET "${target}" PROPERTY COMPILE_OPTIONS)
  get_directory_property(flags DIRECTORY "${folder}" DEFINITION "CMAKE_${language}_FLAGS")
  if(NOT standard AND NOT "${flags};${options}" MATCHES "-std[= ;](c|gnu)\\+\\+")
    get_directory_property(standard DIRECTORY "${folder}" DEFINITION "CMAKE_${language}_STANDARD_DEFAULT")
  endif()
  if(standard MATCHES "^(98|03|11|14)$")
    set_property(TARGET "${target}" PROPERTY "${language}_STANDARD" 17)
  endif()
endfunction()

# It runs once all targets are known. It sets their own properties, since to link `headers` would break their export.
function(_cuguard_serve_all_targets headers)
  cmake_path(GET CMAKE_CURRENT_FUNCTION_LIST_DIR PARENT_PATH out)
  _cuguard_targets_below("${CMAKE_CURRENT_SOURCE_DIR}" targets)
  foreach(target IN LISTS targets)
    get_property(type TARGET "${target}" PROPERTY TYPE)
    get_property(folder TARGET "${target}" PROPERTY SOURCE_DIR)
    set(is_fetched OFF)
    if(FETCHCONTENT_BASE_DIR)
      cmake_path(IS_PREFIX FETCHCONTENT_BASE_DIR "${folder}" NORMALIZE is_fetched)
      cmake_path(IS_PREFIX FETCHCONTENT_BASE_DIR "${CMAKE_CURRENT_SOURCE_DIR}" NORMALIZE are_we_fetched)
    endif()
    if(type MATCHES "UTILITY|INTERFACE_LIBRARY" OR (is_fetched AND NOT are_we_fetched))
      continue()
    endif()
    add_dependencies("${target}" "${headers}")
    _cuguard_raise_standard("${target}" "${folder}" CXX)
    _cuguard_raise_standard("${target}" "${folder}" CUDA)
    set_property(TARGET "${target}" APPEND PROPERTY INCLUDE_DIRECTORIES "${out}")
    if(CUGUARD_CPU)
      set_property(TARGET "${target}" APPEND PROPERTY LINK_LIBRARIES "${headers}")
    elseif(type MATCHES "EXECUTABLE|SHARED|MODULE")
      _cuguard_link_runtime("${target}" "${folder}")
    endif()
  endforeach()
endfunction()

function(cuguard_generate target)
  cmake_parse_arguments(PARSE_ARGV 1 arg ALL_TARGETS CONFIG "")
  if(arg_UNPARSED_ARGUMENTS OR arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "usage: cuguard_generate(TARGET [ALL_TARGETS] [CONFIG FILE])")
  endif()
  if(NOT DEFINED arg_CONFIG)
    set(arg_CONFIG cuguard.json)
  endif()
  cmake_path(ABSOLUTE_PATH arg_CONFIG NORMALIZE OUTPUT_VARIABLE config)
  cmake_path(GET config PARENT_PATH config_folder)
  cmake_path(GET CMAKE_CURRENT_FUNCTION_LIST_DIR PARENT_PATH out)

  add_library("${target}" INTERFACE)
  target_include_directories("${target}" INTERFACE "$<BUILD_INTERFACE:${out}>")
  target_compile_features("${target}" INTERFACE cxx_std_17)
  if(CUGUARD_CPU)
    target_compile_definitions("${target}" INTERFACE CUGUARD_CPU)
    target_include_directories("${target}" INTERFACE "$<BUILD_INTERFACE:${CMAKE_CURRENT_FUNCTION_LIST_DIR}/cpu>")
    target_compile_options("${target}" INTERFACE
      "$<$<COMPILE_LANGUAGE:C,CXX>:-fno-strict-aliasing;-Wno-unknown-pragmas;-pthread>")
    target_link_libraries("${target}" INTERFACE -pthread)
    # A deferred call would read ${target} only when it runs.
    cmake_language(EVAL CODE
      "cmake_language(DEFER DIRECTORY \"\${CMAKE_SOURCE_DIR}\" CALL _cuguard_compile_cuda_as_cxx ${target})")
  elseif(CMAKE_CUDA_COMPILER_LOADED)
    target_compile_features("${target}" INTERFACE cuda_std_17)
    # nvcc finds the toolkit's headers by itself, but the host compiler does not.
    target_include_directories("${target}" SYSTEM INTERFACE "$<BUILD_INTERFACE:${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES}>")
  endif()

  if(arg_ALL_TARGETS)
    cmake_language(EVAL CODE "cmake_language(DEFER CALL _cuguard_serve_all_targets ${target})")
  endif()

  # Not cached, so that installing or removing the command takes effect when CMake next runs.
  if(DEFINED CUGUARD_EXECUTABLE)
    set(command "${CUGUARD_EXECUTABLE}")
  else()
    find_program(_cuguard_found cuguard HINTS "${config_folder}/node_modules/.bin" NO_CACHE)
    set(command "${_cuguard_found}")
  endif()
  if(NOT command)
    message(STATUS "cuguard is not in use, so the headers in ${CMAKE_CURRENT_FUNCTION_LIST_DIR} stay as they are")
    return()
  endif()
  execute_process(COMMAND "${command}" --version RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
  if(failed)
    message(WARNING "${command} does not run, so the headers in ${CMAKE_CURRENT_FUNCTION_LIST_DIR} stay as they are")
    return()
  endif()
  if(NOT EXISTS "${config}")
    message(FATAL_ERROR "cuguard_generate needs ${config}, to know how the headers are to be generated")
  endif()

  set(depfile "${CMAKE_CURRENT_BINARY_DIR}/${target}.d")
  cmake_path(GET CMAKE_CURRENT_FUNCTION_LIST_DIR FILENAME prefix)
  set(barrier "")
  if(CMAKE_GENERATOR MATCHES Ninja)
    # Ninja looks at the headers before it runs anything, and to name them as outputs would have `clean` delete them.
    # What the build files depend on is made first of all, and Ninja looks again afterwards.
    set(barrier "${CMAKE_CURRENT_BINARY_DIR}/${target}.barrier")
    if(NOT EXISTS "${barrier}")
      file(TOUCH "${barrier}")
    endif()
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${barrier}")
  endif()
  add_custom_command(
    OUTPUT "${depfile}"
    BYPRODUCTS ${barrier}
    COMMAND "${command}" generate --config "${config}" --out "${out}" --prefix "${prefix}" --depfile "${depfile}"
    # Under Make, older CMake adds each depfile to those before it, so that a deleted input would count for ever.
    COMMAND "${CMAKE_COMMAND}" -E rm -f "CMakeFiles/${target}_generate.dir/compiler_depend.internal"
    DEPENDS "${config}"
    DEPFILE "${depfile}"
    COMMENT "Updating the headers in ${CMAKE_CURRENT_FUNCTION_LIST_DIR}"
    VERBATIM)
  add_custom_target("${target}_generate" DEPENDS "${depfile}")
  add_dependencies("${target}" "${target}_generate")
endfunction()
