set(environment PLUMBLINE=$<TARGET_FILE:plumbline_cli> PLUMBLINE_TEST_DATA=${PLUMBLINE_TEST_DATA})
add_python_test(Commands.Files file_commands_test.py ${environment})
add_python_test(Commands.Csv csv_test.py ${environment})
add_python_test(Commands.PublicMatrices public_matrices_test.py ${environment})
