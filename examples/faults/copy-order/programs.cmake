add_program(per-thread guarded.cu)
target_compile_options(${target} PRIVATE --default-stream=per-thread)
