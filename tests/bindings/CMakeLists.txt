add_executable(c_api_test c_api_test.cpp)
target_link_libraries(c_api_test PRIVATE plumbline plumbline_settings GTest::gtest_main)
target_compile_options(c_api_test PRIVATE -O0)
gtest_discover_tests(c_api_test NO_PRETTY_VALUES)

if(TARGET plumbline::fortran)
  add_executable(fortran_test fortran_test.f90)
  target_link_libraries(fortran_test PRIVATE plumbline::fortran)
  add_test(NAME Fortran.Module COMMAND fortran_test)
  add_test(NAME Fortran.StopsWithTheMessage COMMAND fortran_test fail)
  set_tests_properties(Fortran.StopsWithTheMessage PROPERTIES
    PASS_REGULAR_EXPRESSION "ERROR STOP plumbline: transpose: result is 2 x 3")
endif()
