add_program_with(cublas cublas.cu cublas_v2.h cublas)
