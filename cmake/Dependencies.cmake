# The libraries that the layers link. Each is a Debian 12 package; cmake/install-packages installs them.

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS C CXX)
find_package(fmt REQUIRED)
find_package(TBB REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(ZLIB REQUIRED)
find_package(PNG REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)
find_package(tomlplusplus REQUIRED)

set(HDF5_PREFER_PARALLEL ON)
find_package(HDF5 REQUIRED COMPONENTS C)
if(NOT HDF5_IS_PARALLEL)
  message(FATAL_ERROR "The HDF5 found is serial. Install libhdf5-openmpi-dev.")
endif()

# Finds a library that has no usable CMake package, and makes it the target eddyline::NAME.
function(eddyline_import name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "HEADER;FOLDER;PACKAGE" "LIBRARIES;SPELLINGS")
  find_path(${name}_INCLUDE_DIR ${ARG_HEADER} PATH_SUFFIXES ${ARG_FOLDER})
  if(NOT ${name}_INCLUDE_DIR)
    message(FATAL_ERROR "${ARG_HEADER} was not found. Install ${ARG_PACKAGE}, or set CMAKE_PREFIX_PATH.")
  endif()
  add_library(eddyline::${name} INTERFACE IMPORTED GLOBAL)
  target_include_directories(eddyline::${name} INTERFACE ${${name}_INCLUDE_DIR})
  foreach(library IN LISTS ARG_LIBRARIES)
    string(REPLACE "@" ${library} names "${ARG_SPELLINGS}")
    find_library(${name}_${library}_LIBRARY NAMES ${names} ${library})
    if(NOT ${name}_${library}_LIBRARY)
      message(FATAL_ERROR "${name} lacks its library '${library}'. Install ${ARG_PACKAGE}, or set CMAKE_PREFIX_PATH.")
    endif()
    target_link_libraries(eddyline::${name} INTERFACE ${${name}_${library}_LIBRARY})
  endforeach()
endfunction()

eddyline_import(metis HEADER metis.h PACKAGE libmetis-dev LIBRARIES metis)
eddyline_import(cgns HEADER cgns_io.h PACKAGE libcgns-dev LIBRARIES cgns)

# The packages' own CMake files would link all of Trilinos, and look for Qt and Java on behalf of VTK.
eddyline_import(trilinos HEADER MueLu.hpp FOLDER trilinos PACKAGE trilinos-all-dev SPELLINGS trilinos_@
  LIBRARIES muelu-adapters muelu-interface muelu xpetra-sup xpetra belostpetra belos tpetraext tpetra tpetraclassic
            kokkoskernels teuchoskokkoscomm teuchoskokkoscompat teuchosremainder teuchosnumerics teuchoscomm
            teuchosparameterlist teuchosparser teuchoscore kokkoscontainers kokkoscore)
target_link_libraries(eddyline::trilinos INTERFACE MPI::MPI_CXX)

eddyline_import(vtk HEADER vtkUnstructuredGrid.h FOLDER vtk-9.1 PACKAGE libvtk9-dev SPELLINGS vtk@-9.1
  LIBRARIES IOXML IOXMLParser IOLegacy IOGeometry IOCore CommonExecutionModel CommonDataModel CommonCore sys)
