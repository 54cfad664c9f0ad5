# Programs to be checked. They are built as users build theirs, and with debug information.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_executable(scenarios
  scenarios/scenario.cpp scenarios/arguments.cpp scenarios/contents.cpp scenarios/history.cpp scenarios/lt.cpp
  scenarios/neighbours.cpp scenarios/padding.cpp scenarios/runtime.cpp scenarios/sparse.cpp scenarios/vendor_habits.cpp)
target_link_libraries(scenarios PRIVATE CUDA::cublasLt CUDA::curand)
add_executable(process programs/process.cpp)
target_compile_definitions(process PRIVATE PLUMBLINE_CUBLAS_LIBRARY="${CUDA_cublas_LIBRARY}")
add_executable(load programs/load.cpp)
add_executable(random_programs
  generator/graphs.cpp generator/main.cpp generator/memory.cpp generator/order.cpp generator/program.cpp generator/steps.cpp)
foreach(program scenarios process load random_programs)
  target_link_libraries(${program} PRIVATE
    plumbline_settings CUDA::cusolver CUDA::cusparse CUDA::cublas CUDA::cudart Threads::Threads ${CMAKE_DL_LIBS})
  target_compile_options(${program} PRIVATE -O0 -g)
  target_link_options(${program} PRIVATE LINKER:--as-needed)
endforeach()
add_library(vendor_library MODULE programs/vendor_library.c)
set_target_properties(vendor_library PROPERTIES OUTPUT_NAME cusolverMp LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(vendor_library PRIVATE CUDA::cublas Threads::Threads)
add_executable(unruly programs/unruly.cpp)
target_compile_definitions(unruly PRIVATE PLUMBLINE_CUFFT_LIBRARY="$<TARGET_FILE_NAME:CUDA::cufft>")
target_link_libraries(unruly PRIVATE plumbline_settings CUDA::cublas CUDA::cudart ${CMAKE_DL_LIBS})
target_compile_options(unruly PRIVATE -O0 -g -fno-sanitize=all)
set_target_properties(unruly PROPERTIES BUILD_RPATH ${CMAKE_CURRENT_BINARY_DIR})
add_dependencies(unruly vendor_library)
add_executable(own_kernel programs/own_kernel.cu)
target_link_libraries(own_kernel PRIVATE CUDA::cublas)
target_compile_options(own_kernel PRIVATE -g)
add_executable(driver_work programs/driver_work.cu)
target_link_libraries(driver_work PRIVATE CUDA::cublas ${CMAKE_DL_LIBS})
target_compile_options(driver_work PRIVATE -g)
add_library(old_cusparse MODULE programs/old_cusparse.c)

set(environment PLUMBLINE=$<TARGET_FILE:plumbline_cli> PLUMBLINE_TEST_PROGRAMS=${CMAKE_CURRENT_BINARY_DIR}
  PLUMBLINE_OLD_CUSPARSE=$<TARGET_FILE:old_cusparse> PLUMBLINE_CUDA_INCLUDE=${CUDAToolkit_BIN_DIR}/../include
  PLUMBLINE_CUDA_LIB=${CUDAToolkit_LIBRARY_DIR})
foreach(device cpu gpu)
  add_python_test(Checker.Contracts.${device} contracts_test.py ${environment} PLUMBLINE_TEST_DEVICE=${device})
  add_python_test(Checker.Rules.${device} rules_test.py ${environment} PLUMBLINE_TEST_DEVICE=${device})
  add_python_test(Checker.Command.${device} command_test.py ${environment} PLUMBLINE_TEST_DEVICE=${device})
  add_python_test(Checker.RandomPrograms.${device} random_programs_test.py ${environment} PLUMBLINE_TEST_DEVICE=${device})
  if(NOT PLUMBLINE_SANITIZE)  # a sanitizer takes the crashes for itself, and cannot start under ulimit -v
    add_python_test(Checker.Verdicts.${device} verdicts_test.py ${environment} PLUMBLINE_TEST_DEVICE=${device})
  endif()
endforeach()
add_python_test(Checker.Driver driver_test.py ${environment} PLUMBLINE_TEST_DEVICE=gpu)
add_python_test(Checker.Gpu gpu_test.py ${environment} PLUMBLINE_TEST_DEVICE=gpu)

# For scripts/test-layer: the parts that keep state or share it between threads. They compile fastest unoptimised.
set(PLUMBLINE_SANITIZE_LAYER "" CACHE STRING "A sanitizer for the checker's layer and its test programs alone")
if(PLUMBLINE_SANITIZE_LAYER)
  foreach(target plumbline_state plumbline_rules plumbline_emulation plumbline_layer scenarios process random_programs)
    target_compile_options(${target} PRIVATE -O0 -g1 -fsanitize=${PLUMBLINE_SANITIZE_LAYER})
    target_link_options(${target} PRIVATE -fsanitize=${PLUMBLINE_SANITIZE_LAYER})
  endforeach()
endif()
