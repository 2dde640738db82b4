add_library(old_driver SHARED "${folder}/old_driver.c")
set_target_properties(old_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY "${built}/old")

# A library that cannot be loaded hides the real driver, on a machine that has one.
file(WRITE "${built}/absent/libcuda.so.1" "")
