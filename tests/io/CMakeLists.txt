add_executable(io_test expected_test.cpp matrix_market_test.cpp)
target_link_libraries(io_test PRIVATE plumbline_io plumbline_settings GTest::gtest_main GTest::gmock)
target_compile_options(io_test PRIVATE -O0)
gtest_discover_tests(io_test)
