# Builds cuguard.cpp once, for COMPILED. `library` is always the name of that static library.

# The flag that has the headers declare the runtime's functions, without defining them. It has the version in its name,
# because a target may pass it on to a project that has another version of the headers.
function(_cuguard_compiled_flag copy result)
  file(STRINGS "${copy}/detail/settings.h" line REGEX "defined\\(CUGUARD_DETAIL_COMPILED_")
  string(REGEX MATCH "CUGUARD_DETAIL_COMPILED_[A-Za-z0-9_]+" flag "${line}")
  set("${result}" "${flag}" PARENT_SCOPE)
endfunction()

function(_cuguard_add_library library headers copy)
  _cuguard_compiled_flag("${copy}" flag)
  add_library("${library}" STATIC EXCLUDE_FROM_ALL "${copy}/cuguard.cpp")
  add_dependencies("${library}" "${headers}")
  target_compile_definitions("${library}" PRIVATE "${flag}")
  set_target_properties("${library}" PROPERTIES POSITION_INDEPENDENT_CODE ON CUDA_SEPARABLE_COMPILATION OFF)

  if(CMAKE_CXX_COMPILER_LOADED)
    # Files of any policy may use the library, and those that throw need it to have exceptions.
    target_compile_features("${library}" PRIVATE cxx_std_17)
    target_compile_options("${library}" PRIVATE -std=c++17 -fexceptions)
    target_include_directories("${library}" SYSTEM PRIVATE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES} ${CUDAToolkit_INCLUDE_DIRS})
  else()
    set_source_files_properties("${copy}/cuguard.cpp" PROPERTIES LANGUAGE CUDA)
    set_target_properties("${library}" PROPERTIES CUDA_STANDARD 17)
  endif()
  if(CUGUARD_CPU)
    target_compile_definitions("${library}" PRIVATE CUGUARD_CPU)
    target_compile_options("${library}" PRIVATE -fno-strict-aliasing -pthread)
  endif()
endfunction()

# Has whatever links `headers` use the library. Once they are installed, the headers work on their own again.
function(_cuguard_link_library library headers copy)
  _cuguard_compiled_flag("${copy}" flag)
  target_compile_definitions("${headers}" INTERFACE "$<BUILD_INTERFACE:${flag}>")
  target_link_libraries("${headers}" INTERFACE "$<BUILD_INTERFACE:${library}>")
endfunction()

# A static library gets the object itself, so that it is complete wherever it is installed. Copies of it do not clash.
function(_cuguard_embed_if_static target library)
  get_property(type TARGET "${target}" PROPERTY TYPE)
  if(type STREQUAL "STATIC_LIBRARY")
    set_property(TARGET "${target}" APPEND PROPERTY SOURCES "$<TARGET_OBJECTS:${library}>")
    add_dependencies("${target}" "${library}")
  endif()
endfunction()

# For ALL_TARGETS. A target gets the flag only if it gets the code too, so an object library stays header-only. So does a
# target with no CUDA source, which may not link cudart.
function(_cuguard_serve_library target library headers copy)
  get_property(type TARGET "${target}" PROPERTY TYPE)
  _cuguard_entries_of("${target}" SOURCES sources)
  if(type STREQUAL "OBJECT_LIBRARY" OR NOT sources MATCHES "\\.cu(;|$)"
     OR NOT (CMAKE_CUDA_COMPILER_LOADED OR CUGUARD_CPU))
    return()
  endif()
  if(NOT TARGET "${library}")
    _cuguard_add_library("${library}" "${headers}" "${copy}")
  endif()
  _cuguard_compiled_flag("${copy}" flag)
  set_property(TARGET "${target}" APPEND PROPERTY COMPILE_DEFINITIONS "${flag}")
  _cuguard_embed_if_static("${target}" "${library}")
  if(NOT type STREQUAL "STATIC_LIBRARY")
    get_property(links TARGET "${target}" PROPERTY LINK_LIBRARIES)
    set_property(TARGET "${target}" PROPERTY LINK_LIBRARIES "$<BUILD_INTERFACE:${library}>" ${links})
  endif()
endfunction()
