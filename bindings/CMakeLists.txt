# The C API is part of the library. It only passes calls on, so it is compiled for size.
add_library(plumbline_c OBJECT c/call.cpp c/dense.cpp c/sparse.cpp)
target_include_directories(plumbline_c PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(plumbline_c PRIVATE plumbline_settings fmt::fmt)
target_compile_options(plumbline_c PRIVATE -Os)
target_sources(plumbline PRIVATE $<TARGET_OBJECTS:plumbline_c>)

add_subdirectory(fortran)
