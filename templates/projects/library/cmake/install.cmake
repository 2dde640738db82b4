# Installs the library and its public headers, with the package config that find_package reads.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

get_target_property(library_type ${PROJECT_NAME} TYPE)
set(users_link_cudart 0)
if(library_type STREQUAL "SHARED_LIBRARY")
  # The library's own copy of the CUDA runtime must not stand in for its user's.
  target_link_options(${PROJECT_NAME} PRIVATE "LINKER:--exclude-libs,ALL")
  if(NOT CUGUARD_CPU) # where clang's sanitizers would leave their symbols to the program
    target_link_options(${PROJECT_NAME} PRIVATE "LINKER:--no-undefined")
  endif()
elseif(CUGUARD_CPU)
  target_link_libraries(${PROJECT_NAME} INTERFACE -pthread)
else()
  set(users_link_cudart 1)
  find_package(CUDAToolkit REQUIRED)
  target_link_libraries(${PROJECT_NAME} INTERFACE CUDA::cudart_static)
endif()

set(package "${PROJECT_BINARY_DIR}/package/${PROJECT_NAME}")
set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/${PROJECT_NAME}")
configure_package_config_file(cmake/config.cmake.in "${package}Config.cmake" INSTALL_DESTINATION "${package_folder}")
write_basic_package_version_file("${package}ConfigVersion.cmake" COMPATIBILITY SameMinorVersion)

install(TARGETS ${PROJECT_NAME} EXPORT ${PROJECT_NAME}Targets FILE_SET HEADERS
        INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(EXPORT ${PROJECT_NAME}Targets NAMESPACE ${PROJECT_NAME}:: DESTINATION "${package_folder}")
install(FILES "${package}Config.cmake" "${package}ConfigVersion.cmake" DESTINATION "${package_folder}")
