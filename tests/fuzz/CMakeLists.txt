# An ordinary build replays corpus/NAME through each parser. The fuzz preset links libFuzzer instead; see scripts/fuzz.
add_library(fuzz_main OBJECT main.cpp)
target_include_directories(fuzz_main PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(fuzz_main PUBLIC plumbline_settings)
if(PLUMBLINE_SANITIZE MATCHES fuzzer)
  target_compile_definitions(fuzz_main PRIVATE PLUMBLINE_LIBFUZZER)
  target_link_options(fuzz_main INTERFACE -fsanitize=fuzzer)
endif()

function(add_fuzz_target name)
  add_executable(fuzz_${name} ${name}.cpp)
  target_link_libraries(fuzz_${name} PRIVATE fuzz_main ${ARGN})
  if(NOT PLUMBLINE_SANITIZE MATCHES fuzzer)
    add_test(NAME Fuzz.${name} COMMAND fuzz_${name} ${CMAKE_CURRENT_SOURCE_DIR}/corpus/${name})
  endif()
endfunction()

add_fuzz_target(matrix_market plumbline_io)
