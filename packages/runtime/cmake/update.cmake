# Has the build run the cuguard command before it compiles anything that uses the headers.

function(_cuguard_add_update headers copy config)
  cmake_path(GET config PARENT_PATH config_folder)
  cmake_path(GET copy PARENT_PATH out)

  # Not cached, so that installing or removing the command takes effect when CMake next runs.
  if(DEFINED CUGUARD_EXECUTABLE)
    set(command "${CUGUARD_EXECUTABLE}")
  else()
    find_program(_cuguard_found cuguard HINTS "${config_folder}/node_modules/.bin" NO_CACHE)
    set(command "${_cuguard_found}")
  endif()
  if(NOT command)
    message(STATUS "cuguard is not in use, so the headers in ${copy} stay as they are")
    return()
  endif()
  execute_process(COMMAND "${command}" --version RESULT_VARIABLE failed OUTPUT_VARIABLE version ERROR_QUIET
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(failed)
    message(WARNING "${command} does not run, so the headers in ${copy} stay as they are")
    return()
  endif()
  # Upgrading a dependency's copy is up to its own maintainers.
  file(STRINGS "${copy}/detail/settings.h" own_version REGEX "^// [^ ]+ [0-9][^ ]*$")
  string(REGEX REPLACE ".* " "" own_version "${own_version}")
  if(NOT PROJECT_IS_TOP_LEVEL AND NOT version STREQUAL own_version)
    message(STATUS "The headers in ${copy} are a subproject's, from cuguard ${own_version}, so they stay as they are")
    return()
  endif()
  if(NOT EXISTS "${config}")
    message(FATAL_ERROR "cuguard_generate needs ${config}, to know how the headers are to be generated")
  endif()

  set(depfile "${CMAKE_CURRENT_BINARY_DIR}/${headers}.d")
  cmake_path(GET copy FILENAME prefix)
  set(barrier "")
  if(CMAKE_GENERATOR MATCHES Ninja)
    # Ninja looks at the headers before it runs anything, and to name them as outputs would have `clean` delete them.
    # What the build files depend on is made first of all, and Ninja looks again afterwards.
    set(barrier "${CMAKE_CURRENT_BINARY_DIR}/${headers}.barrier")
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
    COMMAND "${CMAKE_COMMAND}" -E rm -f "CMakeFiles/${headers}_generate.dir/compiler_depend.internal"
    DEPENDS "${config}"
    DEPFILE "${depfile}"
    COMMENT "Updating the headers in ${copy}"
    VERBATIM)
  add_custom_target("${headers}_generate" DEPENDS "${depfile}")
  add_dependencies("${headers}" "${headers}_generate")
endfunction()
