# What `cmake --install` copies. The component "program" is eddyline with its examples and manual; "library" is the
# solver for other programs, with the OpenFOAM plug-in's source; "framework" adds to that the C++ layers.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(TARGETS eddyline COMPONENT program)
set_target_properties(eddyline PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
set(manual_folder ${CMAKE_INSTALL_DATADIR}/doc/eddyline)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION ${manual_folder} COMPONENT program)
install(DIRECTORY docs examples DESTINATION ${manual_folder} COMPONENT program PATTERN *.msh EXCLUDE PATTERN *.out EXCLUDE)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME library)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Eddyline)
install(TARGETS eddyline_solver EXPORT EddylineSolver INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY drivers/solver_api/include/eddyline TYPE INCLUDE)
install(EXPORT EddylineSolver NAMESPACE Eddyline:: DESTINATION ${package_folder})
write_basic_package_version_file(EddylineConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/EddylineConfig.cmake ${PROJECT_BINARY_DIR}/EddylineConfigVersion.cmake DESTINATION ${package_folder})

# Both files find the rest from their own place, so that the installation can be moved.
file(RELATIVE_PATH include_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/eddyline.pc.in eddyline.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/eddyline.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
configure_file(drivers/openfoam/eddyline-build-foam.in eddyline-build-foam @ONLY)
install(PROGRAMS ${PROJECT_BINARY_DIR}/eddyline-build-foam TYPE BIN)
install(DIRECTORY drivers/openfoam DESTINATION ${CMAKE_INSTALL_DATADIR}/eddyline PATTERN *.in EXCLUDE)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME framework)
set(header_folder ${CMAKE_INSTALL_INCLUDEDIR}/eddyline/framework)
install(TARGETS eddyline_framework EXPORT EddylineFramework INCLUDES DESTINATION ${header_folder})
# The public headers. Those that they include are installed with them, and may change.
set(headers core/device/launch.hpp core/device/cuda/cuda_launch.cuh core/parallel/mpi_session.hpp
  kernels/matrices/sell_matrix.hpp kernels/solvers/linear_solver.hpp kernels/vectors/vector_kernels.hpp
  kernels/vectors/vector_operations.hpp meshes/io/read_mesh.hpp meshes/shares/box_share.hpp meshes/shares/mesh_table.hpp
  discretization/blocks/block_flow.hpp discretization/unstructured/mesh_flow.hpp
  discretization/unstructured/unstructured_operators.hpp)
while(headers)
  list(POP_FRONT headers header)
  if(NOT header IN_LIST installed_headers)
    list(APPEND installed_headers ${header})
    cmake_path(GET header PARENT_PATH folder)
    install(FILES ${header} DESTINATION ${header_folder}/${folder})
    file(STRINGS ${header} includes REGEX "^#include \"")
    list(TRANSFORM includes REPLACE "^#include \"([^\"]*)\".*" "\\1")
    list(APPEND headers ${includes})
  endif()
endwhile()
install(EXPORT EddylineFramework NAMESPACE Eddyline:: DESTINATION ${package_folder})
