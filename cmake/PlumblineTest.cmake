# plumbline_add_test(NAME <name> COMMAND <program or target> [<argument>...]
#                    [OPTIONS <option of plumbline check>...] [WORKING_DIRECTORY <folder>])
#
# Like add_test(), but runs the program under the checker, so the test also fails if the checker finds an error.
function(plumbline_add_test)
  cmake_parse_arguments(PARSE_ARGV 0 test "" "NAME;WORKING_DIRECTORY" "COMMAND;OPTIONS")
  if(NOT DEFINED test_NAME OR NOT DEFINED test_COMMAND OR DEFINED test_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "Usage: plumbline_add_test(NAME <name> COMMAND <program> [<argument>...] "
                        "[OPTIONS <option>...] [WORKING_DIRECTORY <folder>])")
  endif()
  get_target_property(has_checker plumbline::cli PLUMBLINE_HAS_CHECKER)
  if(NOT has_checker)
    message(FATAL_ERROR "plumbline_add_test() needs the checker, but this Plumbline was built without the CUDA toolkit")
  endif()

  list(POP_FRONT test_COMMAND program)
  if(TARGET ${program})
    set(program $<TARGET_FILE:${program}>)
  endif()
  if(NOT DEFINED test_WORKING_DIRECTORY)
    set(test_WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  endif()
  add_test(NAME ${test_NAME} COMMAND $<TARGET_FILE:plumbline::cli> check ${test_OPTIONS} -- ${program} ${test_COMMAND}
    WORKING_DIRECTORY ${test_WORKING_DIRECTORY})
endfunction()
