add_library(plumbline SHARED
  band.cpp checks.cpp csr.cpp csr_pattern.cpp dense.cpp device.cpp faults.cpp print.cpp transpose.cpp triangular.cpp)
add_library(plumbline::plumbline ALIAS plumbline)
set_target_properties(plumbline PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_compile_features(plumbline PUBLIC cxx_std_20)
target_include_directories(plumbline PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(plumbline PRIVATE plumbline_settings plumbline_cpu plumbline_model fmt::fmt)
target_link_options(plumbline PRIVATE
  LINKER:--exclude-libs,ALL LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

if(TARGET plumbline_cuda)
  target_link_libraries(plumbline PRIVATE plumbline_cuda)
  set_source_files_properties(device.cpp PROPERTIES COMPILE_DEFINITIONS PLUMBLINE_GPU_BACKEND)
endif()

add_subdirectory(least_squares)
