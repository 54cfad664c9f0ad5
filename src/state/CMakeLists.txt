add_library(plumbline_state STATIC channel.cpp device.cpp memory.cpp order.cpp scan.cpp site.cpp tracker.cpp)
target_link_libraries(plumbline_state PUBLIC plumbline_contracts plumbline_protocol Threads::Threads)
target_compile_options(plumbline_state PRIVATE -O2)
