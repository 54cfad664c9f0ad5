# The installed tree, which can be moved as a whole, and the packages made from it.
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/plumbline)

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_property(TARGET plumbline_cli APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
set_target_properties(plumbline_cli PROPERTIES
  EXPORT_NAME cli PLUMBLINE_HAS_CHECKER ${PLUMBLINE_HAS_CUDA} EXPORT_PROPERTIES PLUMBLINE_HAS_CHECKER)
add_executable(plumbline::cli ALIAS plumbline_cli)

if(PLUMBLINE_HAS_CUDA AND NOT PLUMBLINE_HAS_GPU_BACKEND)
  install(CODE "message(WARNING \"This library has no GPU back end. scripts/build adds it.\")")
endif()
install(TARGETS plumbline plumbline_cli EXPORT plumblineTargets)
install(DIRECTORY include/plumbline TYPE INCLUDE)
install(FILES README.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)
install(DIRECTORY examples TYPE DOC PATTERN CMakeLists.txt EXCLUDE)

# find_package(plumbline)
install(EXPORT plumblineTargets NAMESPACE plumbline:: DESTINATION ${package_dir})
configure_package_config_file(cmake/plumblineConfig.cmake.in package/plumblineConfig.cmake
  INSTALL_DESTINATION ${package_dir} PATH_VARS CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(package/plumblineConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES
  ${PROJECT_BINARY_DIR}/package/plumblineConfig.cmake ${PROJECT_BINARY_DIR}/package/plumblineConfigVersion.cmake
  cmake/PlumblineFortran.cmake cmake/PlumblineMpi.cmake cmake/PlumblineTest.cmake
  DESTINATION ${package_dir})

# pkg-config plumbline
file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/plumbline.pc.in package/plumbline.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/package/plumbline.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ DEB)
  set(CPACK_PACKAGE_CONTACT "The Plumbline project")
  set(CPACK_PACKAGE_VENDOR "The Plumbline project")
  set(CPACK_PACKAGE_FILE_NAME plumbline-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_PACKAGE_DESCRIPTION
    "A checker for cuBLAS, cuSOLVER and cuSPARSE programs, and a typed library\nfor C++, C and Fortran whose solves and fits come with a bound on their error.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION devel)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  if(PLUMBLINE_HAS_CUDA AND NOT PLUMBLINE_EVERY_GPU)
    set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/PackageNotice.cmake)
  endif()
  include(CPack)
endif()
