# The programs that scripts/demo runs, built into examples/ in the build folder.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)

function(add_example name source)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE plumbline_settings ${ARGN})
  target_compile_options(${name} PRIVATE -O0)  # the library does the work
  if(PLUMBLINE_TESTS)
    add_test(NAME Example.${name} COMMAND ${name})
  endif()
endfunction()

add_example(api_tour api_tour.cpp plumbline::plumbline)
add_example(solve_tour solve_tour.cpp plumbline::plumbline)
add_example(five_problems five_problems.cpp plumbline::plumbline)
add_example(five_problems_c five_problems.c plumbline::plumbline)
if(TARGET plumbline::fortran)
  add_example(five_problems_fortran five_problems.f90 plumbline::fortran)
endif()

find_package(Armadillo QUIET)
if(ARMADILLO_FOUND)
  add_example(armadillo_fit armadillo_fit.cpp plumbline::plumbline ${ARMADILLO_LIBRARIES})
  target_include_directories(armadillo_fit SYSTEM PRIVATE ${ARMADILLO_INCLUDE_DIRS})
else()
  message(STATUS "No Armadillo. Left out: its example.")
endif()

if(PLUMBLINE_HAS_CUDA)
  add_example(vendor_beside_ours vendor_beside_ours.cpp plumbline::plumbline CUDA::cudart CUDA::cusolver)
  add_subdirectory(faulty)
endif()
