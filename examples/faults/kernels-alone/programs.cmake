add_program(main main.cu kernels.cu)
target_link_libraries(${target} PRIVATE runtime)

if(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12.8)
  file(WRITE "${built}/at-run-time.missing" "cudaLibraryLoadData needs CUDA 12.8")
else()
  add_program_with(at-run-time at_run_time.cu nvrtc.h nvrtc)
  list(GET CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES 0 toolkit)
  set_property(SOURCE "${folder}/at_run_time.cu" PROPERTY COMPILE_DEFINITIONS
               KERNELS="${folder}/kernels.cu" HEADERS="${headers}" TOOLKIT="${toolkit}")
endif()
