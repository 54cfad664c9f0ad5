# The Python package. It lies ready for PYTHONPATH in python/ of the build folder, and the install component "python" is
# what a wheel holds.
if(SKBUILD)
  set(needed REQUIRED)
endif()
find_package(Python3 3.11 ${needed} COMPONENTS Interpreter Development.Module)
find_path(PLUMBLINE_DLPACK_INCLUDE_DIR dlpack/dlpack.h ${needed})
if(NOT Python3_FOUND OR NOT PLUMBLINE_DLPACK_INCLUDE_DIR)
  message(STATUS "No headers of Python (3.11 or later) or of DLPack. Left out: the Python package.")
  return()
endif()

set(package ${PROJECT_BINARY_DIR}/python/plumbline)
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.py plumbline/*.py plumbline/*.pyi plumbline/*.typed)
file(MAKE_DIRECTORY ${package})
file(CREATE_LINK ../../bin ${package}/bin SYMBOLIC)
foreach(module IN LISTS modules)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${module} ${PROJECT_BINARY_DIR}/python/${module} SYMBOLIC)
  cmake_path(GET module PARENT_PATH folder)
  install(FILES ${module} DESTINATION ./${folder} COMPONENT python EXCLUDE_FROM_ALL)
endforeach()

# It only passes calls on. With the stable ABI, one build serves every Python from 3.11 on.
add_library(plumbline_python MODULE)
plumbline_add_sources(plumbline_python native)
target_compile_definitions(plumbline_python PRIVATE Py_LIMITED_API=0x030B0000)
target_compile_options(plumbline_python PRIVATE -O1)
target_include_directories(plumbline_python SYSTEM PRIVATE ${PLUMBLINE_DLPACK_INCLUDE_DIR})
target_link_libraries(plumbline_python PRIVATE plumbline plumbline_settings Python3::Module OpenMP::OpenMP_CXX)
set_target_properties(plumbline_python PROPERTIES
  PREFIX "" OUTPUT_NAME _native SUFFIX .abi3.so LIBRARY_OUTPUT_DIRECTORY ${package}
  INSTALL_RPATH $ORIGIN/${CMAKE_INSTALL_LIBDIR})
add_custom_target(plumbline_wheel_contents)
add_dependencies(plumbline_wheel_contents plumbline_python plumbline_cli)

# The package's folder is laid out as an installed tree, so the command finds the checker's layer in the same way.
set(for_wheel COMPONENT python EXCLUDE_FROM_ALL)
install(TARGETS plumbline_python LIBRARY DESTINATION plumbline ${for_wheel})
install(TARGETS plumbline_cli RUNTIME DESTINATION plumbline/bin ${for_wheel})
install(TARGETS plumbline LIBRARY DESTINATION plumbline/${CMAKE_INSTALL_LIBDIR} ${for_wheel} NAMELINK_SKIP)
if(PLUMBLINE_HAS_CUDA)
  install(TARGETS plumbline_engine plumbline_layer plumbline_preload_cpu plumbline_preload_gpu
    LIBRARY DESTINATION plumbline/lib/plumbline ${for_wheel})
  plumbline_install_kernel_files(plumbline/ ${for_wheel})
endif()

# NVIDIA's wheels lie beside the package: in one folder from CUDA 13 on, and before that in one for each library.
if(SKBUILD AND PLUMBLINE_HAS_CUDA)
  function(find_in_nvidia_wheels target way_to_site_packages old_folder)
    set(nvidia $ORIGIN/${way_to_site_packages}/nvidia)
    set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH
      ${nvidia}/cu${CUDAToolkit_VERSION_MAJOR}/lib ${nvidia}/${old_folder}/lib)
  endfunction()
  find_in_nvidia_wheels(plumbline ../.. cublas)
  find_in_nvidia_wheels(plumbline_engine ../../.. cublas)
  find_in_nvidia_wheels(plumbline_layer ../../.. cuda_cupti)
endif()
