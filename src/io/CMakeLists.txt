find_package(ZLIB REQUIRED)

add_library(plumbline_io STATIC
  expected.cpp header.cpp line_reader.cpp matrix_file.cpp output_file.cpp read.cpp source.cpp typed_number.cpp
  write.cpp)
target_link_libraries(plumbline_io PRIVATE plumbline_settings fmt::fmt ZLIB::ZLIB)
