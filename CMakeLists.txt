cmake_minimum_required(VERSION 3.25)
project(Eddyline VERSION 0.1.0 LANGUAGES C CXX)

option(EDDYLINE_CUDA "Build the GPU back end if there is a CUDA compiler" ON)
option(EDDYLINE_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(EDDYLINE_WERROR "Treat compiler warnings in the source as errors" OFF)

include(cmake/Compilers.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Layers.cmake)

add_subdirectory(core)
add_subdirectory(kernels)
add_subdirectory(meshes)
add_subdirectory(discretization)
add_subdirectory(drivers)
include(cmake/Install.cmake)

if(EDDYLINE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
