add_library(plumbline_model STATIC element.cpp finding.cpp footprint.cpp near_pairs.cpp overlap.cpp sparse_structure.cpp)
target_link_libraries(plumbline_model PRIVATE plumbline_settings fmt::fmt)
