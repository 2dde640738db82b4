add_program(ndebug guarded.cu)
target_compile_definitions(${target} PRIVATE NDEBUG)
