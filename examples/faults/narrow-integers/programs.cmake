add_program(main main.cpp)
target_link_libraries(${target} PRIVATE cudart_static dl rt pthread)
set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CUDA)
