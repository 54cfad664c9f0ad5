find_package(CLI11 REQUIRED)

add_executable(plumbline_cli main.cpp parse.cpp)
set_target_properties(plumbline_cli PROPERTIES OUTPUT_NAME plumbline)
target_link_libraries(plumbline_cli PRIVATE plumbline_settings CLI11::CLI11 fmt::fmt)
# Optimising the argument parser triples its compile time and gains nothing.
set_source_files_properties(parse.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON)

# The library on Matrix Market files.
target_sources(plumbline_cli PRIVATE file_command.cpp lstsq.cpp multiply.cpp solve.cpp transpose.cpp)
target_link_libraries(plumbline_cli PRIVATE plumbline plumbline_io)

# The checker's commands.
if(PLUMBLINE_HAS_CUDA)
  target_sources(plumbline_cli PRIVATE
    check.cpp coverage.cpp destinations.cpp explainer.cpp launch.cpp reports.cpp rules.cpp run.cpp startup.cpp)
  target_link_libraries(plumbline_cli PRIVATE plumbline_contracts plumbline_explain plumbline_report)
  add_dependencies(plumbline_cli plumbline_engine plumbline_preload_cpu plumbline_preload_gpu)
endif()
