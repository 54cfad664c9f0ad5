add_python_test(Build.Includes includes_test.py SOURCE_DIR=${PROJECT_SOURCE_DIR} CMAKE=${CMAKE_COMMAND})
