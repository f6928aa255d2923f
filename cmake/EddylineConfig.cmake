# Eddyline::solver is the C library. The component "framework" adds Eddyline::framework, for C++ drivers.

include(${CMAKE_CURRENT_LIST_DIR}/EddylineSolver.cmake)
if("framework" IN_LIST Eddyline_FIND_COMPONENTS)
  include(CMakeFindDependencyMacro)
  find_dependency(fmt)
  include(${CMAKE_CURRENT_LIST_DIR}/EddylineFramework.cmake)
endif()
