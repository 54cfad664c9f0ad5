# Usage: cmake -DROOT=CHECKOUT -P CheckIncludes.cmake
# Fails if a file in src/ includes what its folder may not. Every build runs it. A folder may include itself and the
# folders named after it here; the last folder that holds a file counts. <plumbline/...> is the library's public API.
set(layers
  "model"

  "library/backend: model plumbline"
  "library/cpu: model plumbline library/backend"
  "library/cuda: model plumbline library/backend"
  "library/io: model plumbline"
  "library/operations: model plumbline library/backend library/cpu/parallel.hpp library/io"
  "library/engine: model plumbline library/backend library/cuda library/operations"

  # From the bottom up. What lies in a folder named live runs only inside the checked program.
  "checker/machine"
  "checker/protocol: model"
  "checker/contracts: model"
  "checker/gain: model checker/contracts"
  "checker/reference: model checker/contracts"
  "checker/vendors: model checker/contracts checker/reference"
  "checker/state: model checker/contracts checker/machine checker/protocol"
  "checker/rules: model checker/contracts checker/gain checker/protocol checker/reference checker/state"
  "checker/explain: model checker/contracts checker/protocol checker/reference checker/state/poison.hpp
     checker/vendors/catalogue.hpp"
  "checker/explain/live: model checker/contracts checker/explain checker/protocol checker/rules checker/state"
  "checker/bridge: model checker/contracts checker/machine"
  "checker/devices: model checker/bridge checker/contracts checker/explain checker/gain checker/machine checker/protocol
     checker/reference checker/rules checker/state"
  "checker/vendors/[a-z_]+/live: model checker/bridge checker/contracts checker/devices/cpu checker/machine
     checker/reference checker/state checker/vendors"
  "checker/layer: model checker/bridge checker/contracts checker/devices checker/machine checker/protocol checker/rules
     checker/state checker/vendors/catalogue.hpp"
  "checker/layer/preload: checker/machine checker/protocol"
  "checker/kernels/compiler"
  "checker/kernels/include"
  "checker/kernels/program"
  "checker/report: model checker/protocol"

  "cli: model plumbline library/io checker/contracts checker/explain/expect checker/kernels/compiler
     checker/protocol checker/report checker/vendors/catalogue.hpp")

file(GLOB_RECURSE files RELATIVE ${ROOT}/src ${ROOT}/src/*.[ch]pp ${ROOT}/src/*.cu ${ROOT}/src/*.cuh)
foreach(file IN LISTS files)
  set(home "")
  foreach(layer IN LISTS layers)
    string(REGEX MATCHALL "[^: \n]+" names "${layer}")
    list(GET names 0 folder)
    if(file MATCHES "^${folder}/")
      set(home ${folder})
      list(JOIN names "|" allowed)
    endif()
  endforeach()
  if(home STREQUAL "")
    message(SEND_ERROR "src/${file} lies in no folder that cmake/CheckIncludes.cmake names")
    continue()
  endif()
  file(STRINGS ${ROOT}/src/${file} lines REGEX "^ *# *include *(\"|<(plumbline|model|library|checker|cli)/)")
  foreach(line IN LISTS lines)
    if(line MATCHES "\\.\\./" OR (line MATCHES "/live/" AND NOT home MATCHES "live|devices")
       OR NOT line MATCHES "[\"<]((${allowed})[/\"]|[^/]*\\.inc\")")
      message(SEND_ERROR "src/${file}: ${line}: src/${home} may not include that; see cmake/CheckIncludes.cmake")
    endif()
  endforeach()
endforeach()
