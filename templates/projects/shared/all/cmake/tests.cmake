# Makes a test named NAME of each tests/NAME_test.cu, linked with the given targets. A build notices new ones, such as
# those of `cuguard add`. NAME may start with a folder, as in audio/mix.
function(add_kernel_tests)
  find_sources(files "tests/*_test.cu")
  foreach(file IN LISTS files)
    string(REGEX REPLACE "^tests/(.*)_test\\.cu$" "\\1" name "${file}")
    string(REPLACE "/" "." target "${name}_test")
    string(REGEX REPLACE "[^A-Za-z0-9_.+-]" "_" target "${target}")
    add_executable("${target}" "${file}")
    target_include_directories("${target}" PRIVATE src)
    target_link_libraries("${target}" PRIVATE ${ARGN})
    add_test(NAME "${name}" COMMAND "${target}")
    set_tests_properties("${name}" PROPERTIES SKIP_RETURN_CODE 77) # see src/run_on_gpu.hpp
  endforeach()
endfunction()

enable_testing()
