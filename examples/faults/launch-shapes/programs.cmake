add_program(on_gpu main.cu)
target_compile_options(${target} PRIVATE --extended-lambda)
target_link_libraries(${target} PRIVATE runtime)

add_program(on_cpu on_cpu.cpp)
