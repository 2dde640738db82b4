add_library(unaware SHARED "${folder}/library.cu")
set_target_properties(unaware PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${built}")
add_program(around-library around_library.cu)
target_link_libraries(${target} PRIVATE unaware)
