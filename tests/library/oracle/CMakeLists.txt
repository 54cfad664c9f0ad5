target_sources(library_support PRIVATE exact.cpp problems.cpp tally.cpp)
target_include_directories(library_support SYSTEM PRIVATE ${PLUMBLINE_GMP_INCLUDE_DIR})
target_link_libraries(library_support PRIVATE ${PLUMBLINE_GMP_LIBRARY})
