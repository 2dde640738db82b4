add_library(elsewhere OBJECT "${folder}/elsewhere.cu")
set_target_properties(elsewhere PROPERTIES CUDA_ARCHITECTURES "75-real;80-real")
add_library(too_new OBJECT "${folder}/too_new.cu")
set_target_properties(too_new PROPERTIES CUDA_ARCHITECTURES 75-virtual)
target_compile_options(too_new PRIVATE --no-compress)

add_program(main main.cu $<TARGET_OBJECTS:elsewhere> $<TARGET_OBJECTS:too_new>)
# No toolkit writes PTX that is too new for every driver, so the version is raised afterwards.
add_custom_command(TARGET ${target} POST_BUILD
                   COMMAND sed -i -E "s/^\\.version [0-9]\\.[0-9]$/.version 9.9/" $<TARGET_FILE:${target}> VERBATIM)
