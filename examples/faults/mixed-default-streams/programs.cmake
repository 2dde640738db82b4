foreach(part legacy_part per_thread_part)
  add_library(${part} OBJECT "${folder}/part.cu")
  target_compile_definitions(${part} PRIVATE PART=${part})
endforeach()
target_compile_options(per_thread_part PRIVATE --default-stream=per-thread)

# The linker keeps the first copy of an inline function, so both orders are tested.
add_library(mixed_main OBJECT "${folder}/main.cu")
add_program(legacy_first $<TARGET_OBJECTS:legacy_part> $<TARGET_OBJECTS:per_thread_part> $<TARGET_OBJECTS:mixed_main>)
add_program(legacy_last $<TARGET_OBJECTS:per_thread_part> $<TARGET_OBJECTS:legacy_part> $<TARGET_OBJECTS:mixed_main>)
