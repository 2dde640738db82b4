add_simple_program(sources)
add_program(host host.cpp)
target_link_libraries(${target} PRIVATE cudart_static dl rt pthread)
set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CUDA)
