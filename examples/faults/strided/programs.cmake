add_program(on_cpu on_cpu.cpp)
add_simple_program(foreign)
