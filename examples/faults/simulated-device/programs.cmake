add_program(main main.cpp device.cpp)
use_thread_sanitizer()
target_link_libraries(${target} PRIVATE cudart_static dl rt pthread)
set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CUDA)

file(READ "${folder}/device.cpp" source)
string(REGEX MATCHALL "__wrap_[A-Za-z]+" wrapped "${source}")
list(TRANSFORM wrapped REPLACE "__wrap_" "LINKER:--wrap=")
target_link_options(${target} PRIVATE ${wrapped})
