# Tests the package as its users get it: installs it, builds examples/ against that, and runs the program.
set(prefix "${PROJECT_BINARY_DIR}/installed")
set(user "${PROJECT_BINARY_DIR}/user")
string(TOUPPER "${CMAKE_BUILD_TYPE}" type)

add_test(NAME package.install COMMAND "${CMAKE_COMMAND}" --install "${PROJECT_BINARY_DIR}" --prefix "${prefix}")
add_test(NAME package.build
         COMMAND "${CMAKE_CTEST_COMMAND}" --build-and-test "${PROJECT_SOURCE_DIR}/examples" "${user}"
                 --build-generator "${CMAKE_GENERATOR}"
                 --build-options "-DCMAKE_PREFIX_PATH=${prefix}" "-DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}"
                                 "-DCMAKE_CXX_FLAGS=${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${type}}")
add_test(NAME package.run COMMAND "${user}/example")

set_tests_properties(package.install PROPERTIES FIXTURES_SETUP installed)
set_tests_properties(package.build PROPERTIES FIXTURES_REQUIRED installed FIXTURES_SETUP built)
set_tests_properties(package.run PROPERTIES FIXTURES_REQUIRED built SKIP_RETURN_CODE 77)
