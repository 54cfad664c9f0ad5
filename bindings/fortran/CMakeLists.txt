# A .mod file serves only the compiler that wrote it, so the module ships as source: one plain file, put together here
# from module.f90.in and a copy of the other two templates for each element type.
set(header ${PROJECT_SOURCE_DIR}/include/plumbline/plumbline.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header} procedures.f90.in csr.f90.in)

file(READ ${header} text)
string(REGEX MATCHALL "PLUMBLINE_[A-Z0-9_]+ = [0-9]+" CONSTANTS "${text}")
list(TRANSFORM CONSTANTS TOLOWER)
list(TRANSFORM CONSTANTS PREPEND "  integer(c_int), parameter, public :: ")
list(TRANSFORM CONSTANTS REPLACE "public( :: plumbline_(float|double|complex|int|row|column))" "private\\1")
list(JOIN CONSTANTS "\n" CONSTANTS)

set(DEVICE "type(plumbline_device), intent(in), optional :: device")
set(STATUS "integer, intent(out), optional :: stat\n    character(*), intent(inout), optional :: errmsg")
set(MADE "type(c_ptr) :: made\n    integer(c_int) :: status")
set(PROCEDURES "")
macro(append_procedures template)
  file(READ ${template} text)
  string(CONFIGURE "${text}" text @ONLY)
  string(APPEND PROCEDURES "${text}")
endmacro()

set(names float double complex_float complex_double)
set(types "real(c_float)" "real(c_double)" "complex(c_float_complex)" "complex(c_double_complex)")
foreach(NAME TYPE IN ZIP_LISTS names types)
  append_procedures(procedures.f90.in)
  foreach(BITS 32 64)
    append_procedures(csr.f90.in)
  endforeach()
endforeach()

set(GENERIC_INTERFACES "")
foreach(generic least_squares transpose add solve band_from_dense band_from_diagonals band_from_packed csr multiply)
  string(REGEX MATCHALL "subroutine ${generic}_[a-z0-9_]+" specifics "${PROCEDURES}")
  list(TRANSFORM specifics REPLACE "subroutine (.*)" "    module procedure \\1\n")
  string(APPEND GENERIC_INTERFACES "  interface plumbline_${generic}\n" ${specifics} "  end interface\n")
endforeach()

configure_file(module.f90.in plumbline.f90 @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/plumbline.f90 DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/plumbline)

include(${PROJECT_SOURCE_DIR}/cmake/PlumblineFortran.cmake)
plumbline_add_fortran_module(${CMAKE_CURRENT_BINARY_DIR}/plumbline.f90)
