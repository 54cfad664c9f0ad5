add_executable(model_test footprint_test.cpp sparse_structure_test.cpp)
target_link_libraries(model_test PRIVATE plumbline_model plumbline_settings GTest::gtest_main)
target_compile_options(model_test PRIVATE -O1)
gtest_discover_tests(model_test)
