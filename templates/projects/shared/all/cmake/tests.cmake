# Makes a test named NAME of each tests/NAME_test.cu, linked with the given targets. A build notices new ones, such as
# those of `cuguard add`.
function(add_kernel_tests)
  string(REGEX REPLACE "[][*?]" "[\\0]" source_pattern "${PROJECT_SOURCE_DIR}") # these would be wildcards
  file(GLOB files RELATIVE "${PROJECT_SOURCE_DIR}/tests" CONFIGURE_DEPENDS "${source_pattern}/tests/[!.]*_test.cu")
  foreach(file IN LISTS files)
    string(REGEX REPLACE "_test\\.cu$" "" name "${file}")
    string(REGEX REPLACE "[^A-Za-z0-9_.+-]" "_" target "${name}_test")
    add_executable("${target}" "tests/${file}")
    target_include_directories("${target}" PRIVATE src)
    target_link_libraries("${target}" PRIVATE ${ARGN})
    add_test(NAME "${name}" COMMAND "${target}")
    set_tests_properties("${name}" PROPERTIES SKIP_RETURN_CODE 77) # see src/run_on_gpu.hpp
  endforeach()
endfunction()

enable_testing()
