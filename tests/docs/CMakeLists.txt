# extract_snippets.py turns the manual's code blocks into sources, and lists them in snippets.cmake.
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages} extract_snippets.py)
execute_process(
  COMMAND ${Python3_EXECUTABLE} -B extract_snippets.py ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR} ${pages}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} COMMAND_ERROR_IS_FATAL ANY)

find_package(Eigen3 QUIET NO_MODULE)

# A whole program is built and run; fragments are only compiled. Further arguments are targets that it needs.
function(add_snippet kind source)
  foreach(needed IN LISTS ARGN)
    if(NOT TARGET ${needed})
      message(STATUS "Left out, for want of ${needed}: the manual's ${source}")
      return()
    endif()
  endforeach()
  string(MAKE_C_IDENTIFIER snippet_${source} name)
  if(kind STREQUAL program)
    add_executable(${name} ${CMAKE_CURRENT_BINARY_DIR}/${source})
    add_test(NAME Manual.${source} COMMAND ${name})
  else()
    add_library(${name} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${source})
  endif()
  target_link_libraries(${name} PRIVATE plumbline ${ARGN})
  target_compile_options(${name} PRIVATE -O0)
endfunction()

include(${CMAKE_CURRENT_BINARY_DIR}/snippets.cmake)
add_python_test(Manual.Links links_test.py SOURCE_DIR=${PROJECT_SOURCE_DIR})
