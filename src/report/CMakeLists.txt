add_library(plumbline_protocol STATIC protocol.cpp shared.cpp)
target_link_libraries(plumbline_protocol PUBLIC plumbline_model plumbline_settings)
target_compile_options(plumbline_protocol PRIVATE -O1)

find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(libdw REQUIRED IMPORTED_TARGET libdw libelf)

add_library(plumbline_report STATIC
  children.cpp collector.cpp inbox.cpp json.cpp linkage.cpp obstacles.cpp redirections.cpp session.cpp site_filter.cpp
  suppressions.cpp symbols.cpp text.cpp)
target_link_libraries(plumbline_report PUBLIC plumbline_protocol fmt::fmt
  PRIVATE nlohmann_json::nlohmann_json PkgConfig::libdw ${CMAKE_DL_LIBS})
target_compile_options(plumbline_report PRIVATE -O1)
set_source_files_properties(json.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON)
