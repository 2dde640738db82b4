add_program(debug guarded.cu UNOPTIMISED)
target_compile_options(${target} PRIVATE -G)

add_program(relocatable guarded.cu)
set_target_properties(${target} PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
target_compile_definitions(${target} PRIVATE NDEBUG)
