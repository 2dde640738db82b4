add_program(on_cpu on_cpu.cpp)
