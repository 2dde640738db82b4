add_library(linked SHARED "${folder}/library.cu")
add_library(plug_in MODULE "${folder}/library.cu")
set_target_properties(linked plug_in PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${built}")
target_link_libraries(linked PRIVATE runtime) # the other two modules are header-only
file(WRITE "${built}/exports.map" "{ global: in_library; local: *; };\n")
target_link_options(plug_in PRIVATE "LINKER:--version-script=${built}/exports.map")

add_program(main main.cu other_file.cu UNOPTIMISED)
target_link_libraries(${target} PRIVATE linked ${CMAKE_DL_LIBS})
