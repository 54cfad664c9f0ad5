if(TARGET plumbline-bench)
  add_python_test(Bench bench_test.py PLUMBLINE_BENCH=$<TARGET_FILE:plumbline-bench>)
endif()
add_python_test(Bench.Figures figures_test.py)
