find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(libdw REQUIRED IMPORTED_TARGET libdw libelf)

# Usage: add_part(NAME OPTIMISATION FOLDERS... USES TARGET...)
function(add_part name optimisation)
  cmake_parse_arguments(PARSE_ARGV 2 part "" "" "USES")
  add_library(plumbline_${name} STATIC)
  plumbline_add_sources(plumbline_${name} ${part_UNPARSED_ARGUMENTS})
  target_compile_options(plumbline_${name} PRIVATE ${optimisation})
  target_link_libraries(plumbline_${name} PUBLIC plumbline_model plumbline_settings fmt::fmt ${part_USES})
endfunction()

add_part(protocol -O1 protocol)
add_part(contracts -O1 contracts vendors)
# The checker takes types from the vendor's headers, and links none of its libraries.
target_include_directories(plumbline_contracts SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
add_part(gain -O2 gain USES plumbline_contracts)
add_part(reference -O2 reference USES plumbline_contracts plumbline_lapack)
add_part(state -O2 state USES plumbline_contracts plumbline_protocol Threads::Threads)
add_part(rules -O1 rules USES plumbline_gain plumbline_reference plumbline_state)
add_part(emulation -O1 devices/cpu USES plumbline_reference plumbline_state)
# curand.h brings overloads of the runtime's functions, whose types its neighbours take.
set_source_files_properties(devices/cpu/random.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# The launcher and the tests use what needs no running program.
add_part(explain -O1 explain USES plumbline_reference plumbline_rules)
set_source_files_properties(explain/checks.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_source_files_properties(explain/verify/linear.cpp PROPERTIES COMPILE_OPTIONS -O2)

add_part(report -O1 report USES plumbline_protocol nlohmann_json::nlohmann_json PkgConfig::libdw ${CMAKE_DL_LIBS})
set_source_files_properties(report/json.cpp PROPERTIES COMPILE_OPTIONS -O0)

add_subdirectory(layer)
