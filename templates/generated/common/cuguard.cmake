# cuguard_generate(TARGET [CONFIG FILE])
#
# Makes TARGET an interface library of the headers in this folder. If the cuguard command is installed, a build that
# uses TARGET first brings them up to date with FILE, by default cuguard.json. If not, they are used as they are.
# CUGUARD_EXECUTABLE names the command; OFF means never to run it.
include_guard(GLOBAL)
cmake_policy(VERSION 3.24)

function(cuguard_generate target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" CONFIG "")
  if(arg_UNPARSED_ARGUMENTS OR arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "usage: cuguard_generate(TARGET [CONFIG FILE])")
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
  if(CMAKE_CUDA_COMPILER_LOADED)
    target_compile_features("${target}" INTERFACE cuda_std_17)
    # nvcc finds the toolkit's headers by itself, but the host compiler does not.
    target_include_directories("${target}" SYSTEM INTERFACE "$<BUILD_INTERFACE:${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES}>")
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
