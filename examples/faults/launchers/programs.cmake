add_program(caller caller.cpp kernels.cu)

add_program(separable caller.cpp kernels.cu)
set_target_properties(${target} PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
