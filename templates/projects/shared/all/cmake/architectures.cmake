# Include this before the CUDA language is enabled, and call choose_cuda_architectures() after that.
# CMake's own `native` is no use as a default, because it fails wherever there is no GPU.

if(DEFINED CMAKE_CUDA_ARCHITECTURES OR NOT "$ENV{CUDAARCHS}" STREQUAL "")
  set(cuda_architectures_were_given TRUE)
endif()

# Picks the architectures of this machine's GPUs, or FALLBACK if it has none or nvcc does not know one of them.
# The choice is cached. A value from the user, in CMAKE_CUDA_ARCHITECTURES or CUDAARCHS, is left alone.
function(choose_cuda_architectures)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" FALLBACK "")
  if(NOT cuda_architectures_were_given)
    execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                    OUTPUT_VARIABLE present RESULT_VARIABLE failed ERROR_QUIET TIMEOUT 30)
    execute_process(COMMAND "${CMAKE_CUDA_COMPILER}" --list-gpu-code OUTPUT_VARIABLE known ERROR_QUIET)
    string(REPLACE "." "" present "${present}")
    string(REGEX MATCHALL "[0-9]+" present "${present}")
    string(REGEX MATCHALL "[0-9]+" known "${known}")
    list(REMOVE_DUPLICATES present)
    set(unknown ${present})
    list(REMOVE_ITEM unknown ${known} "")

    set(chosen ${arg_FALLBACK})
    if(NOT failed AND unknown)
      message(WARNING "This nvcc cannot build for this machine's GPU (architecture ${unknown}).")
    elseif(NOT failed AND present)
      set(chosen ${present})
    endif()
    set(CMAKE_CUDA_ARCHITECTURES "${chosen}" CACHE STRING "CUDA architectures" FORCE)
  endif()
  message(STATUS "CUDA architectures: ${CMAKE_CUDA_ARCHITECTURES}")
endfunction()
